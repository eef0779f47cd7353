package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"actionrec/video"
)

// A borisTable is an export of BORIS, version 7 or later. An aggregated one has a row for each event, and a tabular one for
// each START, STOP and POINT. An observation's clock runs on from one of its videos into the next.
type borisTable struct {
	clipTable
	// The columns, or -1.
	observation, file, behaviour, subject, kind, start, stop, source, lengths, total, offset int
}

func findBORISTable(lines []string) (b borisTable, found bool) {
	const longestPreamble = 500
	for i, line := range lines[:min(len(lines), longestPreamble)] {
		if !strings.Contains(strings.ToLower(line), "behavior") {
			continue
		}
		if _, found = findHeader(lines[i:i+1], b.takeColumns); found {
			b.line = i
			return b, true
		}
	}
	return b, false
}

// takeColumns keeps a header that is BORIS's, and reports whether it is.
func (b *borisTable) takeColumns(t table) bool {
	column := func(names ...string) int {
		for _, name := range names {
			if i := slices.IndexFunc(t.headings, func(h heading) bool { return bare(h.text) == name }); i >= 0 {
				return i
			}
		}
		return -1
	}
	c := borisTable{
		observation: column("observationid"), file: column("mediafilename", "mediafilepath", "mediafile"), behaviour: column("behavior"),
		subject: column("subject"), kind: column("behaviortype", "status"), start: column("start", "time"), stop: column("stop"),
		source: column("source"), lengths: column("mediaduration"), total: column("totallength"), offset: column("timeoffset"),
	}
	if min(c.behaviour, c.kind, c.start, max(c.file, c.source)) < 0 {
		return false
	}
	c.clipTable = clipTable{table: t, used: map[role]int{startRole: c.start, endRole: c.stop, durationRole: -1}}
	*b = c
	return true
}

// An observation is the videos of BORIS's first player, in order, and the events on their common clock.
type observation struct {
	name    string
	files   []string
	lengths []float64 // of the files, where the export gives them
	// total is the length of all the videos, where the export names only those that have events.
	total   float64
	offset  float64            // that BORIS added to each time
	began   map[string]float64 // the time of each file's first event
	events  []row
	started map[[2]string][]row // by subject and behaviour
}

// rows asks length for the seconds of a video, where the export does not give them.
func (b borisTable) rows(lines []string, length func(written string) (float64, error)) (rows []row, err error) {
	if err := b.readRecords(lines); err != nil {
		return nil, err
	}
	b.decimalMark = "," // BORIS always writes three decimals, so no comma is one of thousands
	var all []*observation
	byName := map[string]*observation{}
	for _, r := range b.records {
		name := r.cell(b.observation)
		if byName[name] == nil {
			byName[name] = b.newObservation(r, lines[:b.line])
			all = append(all, byName[name])
		}
		if err := b.addEvent(byName[name], r); err != nil {
			return nil, lineError{r.line, err.Error()}
		}
	}
	for _, o := range all {
		own, err := o.rows(length)
		if err != nil {
			return nil, err
		}
		rows = append(rows, own...)
	}
	return rows, nil
}

func (b borisTable) newObservation(first record, preamble []string) *observation {
	o := &observation{name: first.cell(b.observation), offset: number(first.cell(b.offset)), began: map[string]float64{}, started: map[[2]string][]row{}}
	firstPlayer := func(cell string) []string {
		cell, _, _ = strings.Cut(cell, "|")
		return strings.Split(cell, ";")
	}
	if files, named := strings.CutPrefix(first.cell(b.source), "player #1:"); named {
		o.files = firstPlayer(strings.TrimSpace(files))
		for _, seconds := range firstPlayer(first.cell(b.lengths)) {
			o.lengths = append(o.lengths, number(seconds))
		}
	}
	for _, line := range preamble {
		cells, _ := cellReader([]string{line}, b.separator).Read() // a line that is not CSV says nothing
		switch r := (record{cells: cells}); strings.ToLower(strings.TrimSpace(r.cell(0))) {
		case "observation id":
			o.name = r.cell(1)
		case "player #1":
			o.files = append(o.files, strings.TrimSpace(r.cell(1)))
		case "time offset (s)":
			o.offset = number(strings.TrimSpace(r.cell(1)))
		}
	}
	if o.files == nil {
		o.total = number(first.cell(b.total))
	}
	return o
}

func (b borisTable) addEvent(o *observation, r record) (err error) {
	event, kind := row{Clip: video.Clip{Label: r.cell(b.behaviour)}, line: r.line}, strings.ToUpper(r.cell(b.kind))
	if event.Start, err = b.secondsIn(r, b.start, o.offset); err != nil {
		return err
	} else if event.Label == "" {
		return errors.New("it has no behavior")
	}
	if earliest, seen := o.began[r.cell(b.file)]; !seen || event.Start < earliest {
		o.began[r.cell(b.file)] = event.Start
	}
	state := [2]string{r.cell(b.subject), event.Label}
	switch open := o.started[state]; {
	case kind == "START":
		o.started[state] = append(open, event)
		return nil
	case kind == "STOP" && len(open) == 0:
		return fmt.Errorf("%q stops, and has not started; fix the observation's unpaired events in BORIS", event.Label)
	case kind == "STOP":
		event.Start, event.End, o.started[state] = open[0].Start, event.Start, open[1:]
	case kind == "POINT":
		event.End = event.Start
	case kind == "STATE" && b.stop >= 0:
		event.End, err = b.secondsIn(r, b.stop, o.offset)
	default:
		return fmt.Errorf("%.60q is not START, STOP, POINT or, with a column for the stop, STATE (column %s)", r.cell(b.kind), b.name(b.kind))
	}
	if err == nil && event.End < event.Start {
		err = fmt.Errorf("%q stops at %g s, before its start at %g s", event.Label, event.End+o.offset, event.Start+o.offset)
	} else if event.End == event.Start {
		event.Start, event.End = aroundPoint(event.Start)
	}
	o.events = append(o.events, event)
	return err
}

func (b borisTable) secondsIn(r record, column int, offset float64) (float64, error) {
	digits, negative := strings.CutPrefix(r.cell(column), "-") // an offset can make a time so
	time, err := readTime(digits, b.headings[column].unit, b.decimalMark)
	if err != nil || time.kind != plainTime {
		return 0, fmt.Errorf("%.60q is not a time in seconds (column %s)", r.cell(column), b.name(column))
	} else if negative {
		time.seconds = -time.seconds
	}
	return time.seconds - offset, nil
}

// rows gives each video its part of the events, on its own clock.
func (o *observation) rows(length func(string) (float64, error)) (rows []row, err error) {
	var unpaired []row
	for _, open := range o.started {
		unpaired = append(unpaired, open...)
	}
	if len(unpaired) > 0 {
		first := slices.MinFunc(unpaired, func(a, b row) int { return a.line - b.line })
		return nil, first.fault("%q starts, and never stops; fix the observation's unpaired events in BORIS", first.Label)
	}
	if o.files == nil {
		o.files = slices.SortedFunc(maps.Keys(o.began), func(a, b string) int { return cmp.Or(cmp.Compare(o.began[a], o.began[b]), cmp.Compare(a, b)) })
	}
	if slices.ContainsFunc(o.files, func(file string) bool { return file == "" || file == "NA" || file == "LIVE" }) {
		return nil, fmt.Errorf("observation %q is live, or of pictures, and has no video; export the others alone", o.name)
	}
	if err := o.measure(length); err != nil {
		return nil, err
	}
	from := 0.0
	for i, file := range o.files {
		until := math.Inf(1)
		if i < len(o.files)-1 {
			until = from + o.lengths[i]
		}
		// The videos of one observation show one scene.
		whole := video.Clip{Path: file}
		if len(o.files) > 1 {
			whole.Group = o.name
		}
		rows = append(rows, row{Clip: whole, line: o.events[0].line})
		for _, e := range o.events {
			if start, end := toMicrosecond(max(e.Start, from)-from), toMicrosecond(min(e.End, until)-from); end > start {
				e.Path, e.Start, e.End = file, start, end
				rows = append(rows, e)
			}
		}
		from = until
	}
	return rows, nil
}

// measure finds the lengths that the export lacks, and refuses one that leaves a video out.
func (o *observation) measure(length func(string) (float64, error)) error {
	if (len(o.lengths) == len(o.files) && !slices.Contains(o.lengths, 0)) || (len(o.files) == 1 && o.total == 0) {
		return nil
	}
	sum := 0.0
	o.lengths = nil
	for _, file := range o.files {
		seconds, err := length(file)
		if err != nil && len(o.files) == 1 {
			return nil // it is reported as any absent or bad video is
		} else if err != nil {
			return fmt.Errorf("the times of observation %q run on from one video into the next, so all of them are needed: %w", o.name, err)
		}
		o.lengths, sum = append(o.lengths, seconds), sum+seconds
	}
	if slack := 2 + sum/100; o.total > sum+slack {
		return fmt.Errorf("observation %q lasts %g s, and the videos that its events name last %.0f s, so its times may count from a video with no events; "+
			"export tabular events, which list every video", o.name, o.total, sum)
	}
	return nil
}
