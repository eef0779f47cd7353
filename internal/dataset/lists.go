package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"actionrec/video"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

var listExtensions = []string{".txt", ".csv", ".tsv", ".lst", ".list"}

// MaxListBytes holds ten million lines, fifteen times Kinetics-700.
const MaxListBytes = 1 << 30

type lineError struct {
	line  int
	cause string
}

func (e lineError) Error() string {
	if e.line == 0 { // as in JSON
		return e.cause
	}
	return fmt.Sprintf("line %d: %s", e.line, e.cause)
}

func (r row) fault(format string, arguments ...any) error {
	return lineError{r.line, fmt.Sprintf(format, arguments...)}
}

func readLines(name string) ([]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > MaxListBytes {
		return nil, cmp.Or(err, errors.New("too large for a list: the limit is 1 GiB"))
	}
	return linesOf(file)
}

func linesOf(file io.Reader) ([]string, error) {
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	// 0x1a is how DOS ends a file.
	lines := strings.Split(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\x1a", "", "\ufeff", "").Replace(string(text)), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, lineError{i + 1, "it is not UTF-8 text; save the list as UTF-8"}
		}
	}
	return lines, err
}

var hmdbName = regexp.MustCompile(`^(.+)_test_split(\d+)\.txt$`)

// basesOf returns the folders that a list's paths may start from.
func (r *reader) basesOf(list string) []string {
	if r.Root != "" {
		return []string{r.Root}
	}
	return []string{filepath.Dir(list), "."}
}

func (r *reader) list(name string) error {
	find := func(written string) location { return locate(r.basesOf(name), written) }
	rows, ofIDs, err := r.readRows(name, func(written string) bool { return find(written).found })
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	} else if ofIDs {
		return r.idList(name, rows)
	}
	if rows, err = r.takeParts(name, rows); err != nil {
		return err
	}
	if rows, err = r.timeRows(r.locateRows(name, find, rows)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	r.add(rows...)
	return nil
}

// readRows returns a list's rows, with their paths as written, or else their ids.
func (r *reader) readRows(name string, exists func(string) bool) (rows []row, ofIDs bool, err error) {
	lines, err := readLines(name)
	if err != nil {
		return nil, false, err
	}
	if rows, ofIDs, err = idRows(lines, extension(name)); !ofIDs {
		rows, err = r.pathRows(name, lines, exists)
	}
	return rows, ofIDs, err
}

func (r *reader) pathRows(name string, lines []string, exists func(string) bool) ([]row, error) {
	if hmdb := hmdbName.FindStringSubmatch(filepath.Base(name)); hmdb != nil {
		return hmdbRows(lines, hmdb[1], r.Use, exists)
	}
	rows, unused, err := listRows(lines, exists)
	if len(unused) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: not using these columns: %s.", name, strings.Join(unused, ", ")))
	}
	// UCF101's own lists number their classes, or leave them out, and its folders name them.
	official := ucfName.MatchString(filepath.Base(name))
	for i, row := range rows {
		if row.Label == "" || (official && strings.Trim(row.Label, "0123456789") == "") {
			if ucf := ucfPath.FindStringSubmatch(row.Path); ucf != nil {
				rows[i].Label = ucf[1]
			}
		}
	}
	return rows, cmp.Or(err, checkSingleLabels(rows))
}

// locateRows keeps the rows whose clips exist, and counts the others.
func (r *reader) locateRows(list string, find func(written string) location, rows []row) []row {
	found := rows[:0]
	for _, row := range rows {
		r.listed++
		at := find(row.Path)
		if !at.found {
			r.Missing++
			r.firstMissing = cmp.Or(r.firstMissing, fmt.Sprintf("%s: %v", list, row.fault("%.200s", row.Path)))
			continue
		}
		if row.Path, row.anchor, row.FrameRate = at.path, at.anchor, r.FrameRate; at.isFolder && r.ForceFrameRate {
			row.rate = 0
		} else if at.isFolder {
			row.FrameRate = cmp.Or(row.rate, r.FrameRate)
		}
		found = append(found, row)
	}
	return found
}

var ucfPath = regexp.MustCompile(`(?:^|[/\\])([^/\\]+)[/\\]v_(?:[^/\\]+)_g\d\d_c\d\d(?:\.\w+)?$`)

type location struct {
	path, anchor    string
	found, isFolder bool
}

// locate finds a path as Windows or macOS may have written it.
func locate(bases []string, written string) location {
	slashed := strings.ReplaceAll(written, `\`, "/")
	for _, base := range bases {
		for _, spelling := range []string{written, slashed, norm.NFC.String(slashed), norm.NFD.String(slashed)} {
			at := location{path: filepath.Join(base, spelling), anchor: base, found: true}
			if filepath.IsAbs(spelling) {
				at.path, at.anchor = spelling, filepath.Dir(spelling)
			}
			if info, err := os.Stat(at.path); err == nil && written != "" {
				at.isFolder = info.IsDir()
				return at
			}
		}
	}
	return location{}
}

// hmdbRows reads lines of a name and a mark: 1 to train, 2 to test, 0 for neither.
func hmdbRows(lines []string, class string, use Use, exists func(string) bool) (rows []row, err error) {
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		name, mark := splitLast(line)
		if mark != "0" && mark != "1" && mark != "2" {
			return nil, lineError{i + 1, "an HMDB51 split has a name and then 0, 1 or 2"}
		}
		if mark == "0" || (use == Training && mark != "1") || (use == Testing && mark != "2") {
			continue
		}
		if inClass := path.Join(class, name); exists(inClass) || !exists(name) {
			name = inClass
		}
		rows = append(rows, row{Clip: video.Clip{Path: name, Label: class}, line: i + 1})
	}
	return rows, nil
}

func splitLast(line string) (before, after string) {
	i := strings.LastIndexAny(line, " \t")
	if i < 0 {
		return line, ""
	}
	return strings.TrimSpace(line[:i]), line[i+1:]
}

// listRows also returns the headings of a table's unused columns.
func listRows(lines []string, exists func(string) bool) (rows []row, unused []string, err error) {
	if t, ok := findClipTable(lines, exists); ok {
		return t.rows(lines)
	}
	if rows, ok := offsetRows(lines, exists); ok {
		return rows, nil, nil
	}
	for i, line := range lines {
		if line = strings.TrimSpace(line); strings.Trim(line, ",; \t") == "" {
			continue
		}
		clip := plainRow(line, exists)
		if strings.ContainsAny(clip.Label, ",;\t") {
			return nil, nil, lineError{i + 1, fmt.Sprintf("more than two columns need a header, such as path,label,group; and %.200s cannot have several labels", clip.Path)}
		}
		rows = append(rows, row{Clip: clip, line: i + 1})
	}
	return rows, nil, nil
}

var (
	quotedPath  = regexp.MustCompile(`^"([^"]+)"[\s,;]*(.*)$`)
	pathToLabel = regexp.MustCompile(`(?i)^(.+\.(?:npy|` + strings.ReplaceAll(strings.Join(videoExtensions, "|"), ".", "") + `))[\s\x{a0},;]+(.*)$`)
	manyNumbers = regexp.MustCompile(`^(.+?)\s+\d+\s+(\d+(?:\s+\d+)+)$`)
	frameCount  = regexp.MustCompile(`^(.+?)\s+\d+$`)
)

// plainRow reads a path, a path and a label, or TSN's folder, frame count and label. Both path and label may hold spaces.
func plainRow(line string, exists func(string) bool) video.Clip {
	if exists(line) {
		return video.Clip{Path: line}
	}
	for _, form := range []*regexp.Regexp{quotedPath, pathToLabel} {
		if parts := form.FindStringSubmatch(line); parts != nil {
			return video.Clip{Path: parts[1], Label: strings.Trim(parts[2], "\",; \t")}
		}
	}
	if i := strings.LastIndexAny(line, " \t,;"); i > 0 && !isVideo(line) {
		name, label := strings.TrimRight(line[:i], " \t,;"), line[i+1:]
		if counted := frameCount.FindStringSubmatch(name); counted != nil && !exists(name) {
			name = counted[1]
		}
		if exists(name) {
			return video.Clip{Path: name, Label: label}
		}
	}
	if parts := manyNumbers.FindStringSubmatch(line); parts != nil && exists(parts[1]) {
		return video.Clip{Path: parts[1], Label: parts[2]} // a folder with several labels, to be refused as such
	}
	return video.Clip{Path: line}
}
