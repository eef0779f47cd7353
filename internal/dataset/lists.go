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

// A row is one clip of a list, with its path as written.
type row struct {
	video.Clip
	line int
}

type lineError struct {
	line  int
	cause string
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.cause) }

func readLines(name string) ([]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > MaxListBytes {
		return nil, cmp.Or(err, errors.New("too large for a list: the limit is 1 GiB"))
	}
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

func (r *reader) list(name string) error {
	bases := []string{filepath.Dir(name), "."}
	if r.Root != "" {
		bases = []string{r.Root}
	}
	exists := func(written string) bool { return locate(bases, written).found }
	lines, err := readLines(name)
	var rows []row
	if hmdb := hmdbName.FindStringSubmatch(filepath.Base(name)); err == nil && hmdb != nil {
		rows, err = hmdbRows(lines, hmdb[1], r.Part, exists)
	} else if err == nil {
		rows, err = listRows(lines, exists)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, row := range rows {
		r.listed++
		at := locate(bases, row.Path)
		if !at.found {
			r.Missing++
			r.firstMissing = cmp.Or(r.firstMissing, fmt.Sprintf("%s: line %d: %.200s", name, row.line, row.Path))
			continue
		}
		// UCF101's lists number their classes, or leave them out, and its folders name them.
		if ucf := ucfPath.FindStringSubmatch(filepath.ToSlash(row.Path)); ucf != nil && strings.Trim(row.Label, "0123456789") == "" {
			row.Label = ucf[1]
		}
		row.Path = at.path
		r.add(row.Clip, at.anchor)
	}
	return nil
}

var ucfPath = regexp.MustCompile(`(?:^|[/\\])([^/\\]+)[/\\]v_(?:[^/\\]+)_g\d\d_c\d\d(?:\.\w+)?$`)

type location struct {
	path, anchor string
	found        bool
}

// locate finds a path as Windows or macOS may have written it.
func locate(bases []string, written string) location {
	slashed := strings.ReplaceAll(written, `\`, "/")
	for _, base := range bases {
		for _, spelling := range []string{written, slashed, norm.NFC.String(slashed), norm.NFD.String(slashed)} {
			at := location{filepath.Join(base, spelling), base, true}
			if filepath.IsAbs(spelling) {
				at.path, at.anchor = spelling, filepath.Dir(spelling)
			}
			if _, err := os.Stat(at.path); err == nil && written != "" {
				return at
			}
		}
	}
	return location{}
}

// hmdbRows reads lines of a name and a mark: 1 to train, 2 to test, 0 for neither.
func hmdbRows(lines []string, class string, part Part, exists func(string) bool) (rows []row, err error) {
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		name, mark := splitLast(line)
		if mark != "0" && mark != string(Training) && mark != string(Testing) {
			return nil, lineError{i + 1, "an HMDB51 split has a name and then 0, 1 or 2"}
		}
		if mark == "0" || (part != Both && mark != string(part)) {
			continue
		}
		if inClass := path.Join(class, name); exists(inClass) || !exists(name) {
			name = inClass
		}
		rows = append(rows, row{video.Clip{Path: name, Label: class}, i + 1})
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

func listRows(lines []string, exists func(string) bool) (rows []row, err error) {
	if t, ok := findHeader(lines); ok {
		return t.rows(lines)
	}
	for i, line := range lines {
		if line = strings.TrimSpace(line); strings.Trim(line, ",; \t") == "" {
			continue
		}
		clip := plainRow(line, exists)
		if strings.ContainsAny(clip.Label, ",;\t") {
			return nil, lineError{i + 1, "more than two columns need a header, such as path,label,group"}
		}
		rows = append(rows, row{clip, i + 1})
	}
	return rows, nil
}

var (
	quotedPath  = regexp.MustCompile(`^"([^"]+)"[\s,;]*(.*)$`)
	pathToLabel = regexp.MustCompile(`(?i)^(.+\.(?:npy|` + strings.ReplaceAll(strings.Join(videoExtensions, "|"), ".", "") + `))[\s\x{a0},;]+(.*)$`)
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
	return video.Clip{Path: line}
}
