package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A LabelMap names the classes that a list only numbers.
type LabelMap struct {
	file  string
	names map[int]string
}

// ReadLabelMap reads a name a line, numbered from 0; lines of a number and a name; or JSON, with either as the key.
func ReadLabelMap(file string) (LabelMap, error) {
	lines, err := readLines(file)
	m := LabelMap{file: file}
	if err == nil {
		m.names, err = namesIn(lines)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", file, err)
	}
	return m, nil
}

var (
	numberThenName = regexp.MustCompile(`^"?(?P<number>\d{1,9})"?(?:\s*[,;:]\s*|\s+)"?(?P<name>.+?)"?$`)
	nameThenNumber = regexp.MustCompile(`^"?(?P<name>.+?)"?\s*[,;:\t]\s*"?(?P<number>\d{1,9})"?$`)
	mapHeader      = regexp.MustCompile(`^(?:id|index|number|label|class|name|action){1,4}$`)
)

func namesIn(lines []string) (map[int]string, error) {
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	if strings.HasPrefix(text, "{") || (strings.HasPrefix(text, "[") && json.Valid([]byte(text))) {
		return namesInJSON(text)
	}
	lines = strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	headed := mapHeader.MatchString(bare(lines[0]))
	if headed {
		lines = lines[1:]
	}
	written := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
	for _, form := range []*regexp.Regexp{numberThenName, nameThenNumber} {
		if len(written) > 0 && !slices.ContainsFunc(written, func(line string) bool { return !form.MatchString(line) }) {
			return numberedNames(written, form)
		}
	}
	switch {
	case len(written) == 0:
		return nil, errors.New("it names no class")
	case len(written) < len(lines) || headed:
		return nil, errors.New("a heading or an empty line leaves it unclear which name has which number; remove it, or put each name's number before it")
	}
	return byPlace(lines), nil
}

func byPlace(list []string) map[int]string {
	names := map[int]string{}
	for i, name := range list {
		names[i] = name
	}
	return names
}

func numberedNames(lines []string, form *regexp.Regexp) (map[int]string, error) {
	names := map[int]string{}
	for _, line := range lines {
		parts := form.FindStringSubmatch(line)
		if err := addName(names, parts[form.SubexpIndex("number")], parts[form.SubexpIndex("name")]); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func addName(names map[int]string, number, name string) error {
	n, err := strconv.Atoi(number)
	if other, taken := names[n]; err != nil {
		return fmt.Errorf("%.60q has no number", name)
	} else if taken && other != name {
		return fmt.Errorf("%d is both %.60q and %.60q", n, min(other, name), max(other, name))
	}
	names[n] = name
	return nil
}

func namesInJSON(text string) (names map[int]string, err error) {
	var list []string
	if json.Unmarshal([]byte(text), &list) == nil {
		return byPlace(list), nil
	}
	var pairs map[string]any
	if err := json.Unmarshal([]byte(text), &pairs); err != nil {
		return nil, fmt.Errorf("not a JSON list of names, or an object of names and numbers: %w", err)
	}
	names = map[int]string{}
	for key, value := range pairs {
		number, label := fmt.Sprint(value), key
		if _, err := strconv.Atoi(number); err != nil {
			number, label = label, number
		}
		if err := addName(names, number, label); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// nameLabels leaves alone the labels that are not numbers.
func (r *reader) nameLabels() error {
	for i, clip := range r.Clips {
		number, err := strconv.Atoi(clip.Label)
		if err != nil || r.LabelMap.names == nil {
			continue
		}
		if r.Clips[i].Label = tidy(r.LabelMap.names[number]); r.Clips[i].Label == "" {
			return fmt.Errorf("%s: has no name for %d, the label of %s; check that it counts from where the list does", r.LabelMap.file, number, clip.Path)
		}
	}
	return nil
}
