package motion

import "actionrec/internal/simd"

func supported() []voter { return simd.Supported[voter](voteAVX512, voteAVX2, vote) }
