package models

import _ "embed"

// Classic is the file of release 0.3.0's bundled model. Extracted descriptors are made with its centring and
// its negative bag, so that they stay comparable between releases. It is never trained again.
//
//go:embed classic.model
var Classic string
