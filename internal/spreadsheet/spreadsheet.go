// Package spreadsheet writes CSV that is safe to open in one.
package spreadsheet

import (
	"cmp"
	"encoding/csv"
	"io"
	"strings"
)

// Mark starts every table. Excel needs this byte-order mark to read accents.
const Mark = "\ufeff"

// Text keeps a spreadsheet from running a user's text, such as a file's name or a label, as a formula.
func Text(text string) string {
	if trimmed := strings.TrimLeft(text, " "); trimmed != "" && strings.ContainsRune("=+-@\t\r\n", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

// A Table passes each row on at once, so that a reader need not wait for the last.
type Table struct{ rows *csv.Writer }

// Start writes the header.
func Start(out io.Writer, header ...string) (Table, error) {
	t := Table{csv.NewWriter(out)}
	_, err := io.WriteString(out, Mark)
	return t, cmp.Or(err, t.Add(header...))
}

// Add writes a row. Whatever a user wrote in it must have been through [Text].
func (t Table) Add(cells ...string) error { return t.rows.WriteAll([][]string{cells}) }
