package dataset

import (
	"regexp"
	"slices"
	"strings"
)

// A role is what a column says of a clip.
type role string

const (
	pathRole     role = "path"
	labelRole    role = "label"
	groupRole    role = "group"
	startRole    role = "start"
	endRole      role = "end"
	durationRole role = "duration"
	rateRole     role = "frame rate"
	partRole     role = "part"
)

// A heading is the meaning of one cell of a header. Its role is "" if it is not understood.
type heading struct {
	text  string
	words []string
	role  role
	rank  int // of the columns of one role, the lowest is used
	unit  unit
}

// plainHeadings gives each role's names, as letters alone, from the best to the worst.
var plainHeadings = map[role][]*regexp.Regexp{
	pathRole: wholly(`path`, `videopath|filepath`, `file|filename`, `video`,
		`(video|media|clip|movie|full|rel|relative|abs|absolute)?(file)?path(name)?|pathto(video|file|clip)`,
		`(video|media|clip|movie|source|input)file(name)?|fname`,
		`(video|vid|media|clip|movie|recording)(name)?|frames?(dir|folder|path)`,
		`(video|clip)id|name|folder|dir|directory`),
	labelRole: wholly(`label`, `class|action`,
		`labels|classes|actions|(label|class|action|activity|behaviou?r|gesture|exercise)(name|label|class)?|groundtruth|truelabel`,
		`category(name)?|event(name|label|type)?|annotation|tags?|target|(action|activity)type`,
		`(label|class|action|activity|category)(id|idx|index|number)`),
	groupRole: wholly(`group`, `group(id|name|number)`, `subject(id|name)?`, `participant(id|name)?`, `person(id|name)?`,
		`(actor|performer|signer|patient|athlete|individual)(id|name)?`, `scene(id|name)?`, `session(id|name)?`),
	rateRole: wholly(`(video)?(fps|framerate|framespersecond)`),
	partRole: wholly(`split`, `subset|partition`, `set|part|phase`),
}

func wholly(patterns ...string) (all []*regexp.Regexp) {
	for _, pattern := range patterns {
		all = append(all, regexp.MustCompile(`^(?:`+pattern+`)$`))
	}
	return all
}

var (
	remarkOrMark = regexp.MustCompile(`\(.*\)|\[.*\]|[^\pL]`)
	hump         = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	word         = regexp.MustCompile(`\pL+|\d+|%`)
)

func bare(text string) string { return remarkOrMark.ReplaceAllString(strings.ToLower(text), "") }

// lowerCase keeps the words of startTime apart.
func lowerCase(text string) string { return strings.ToLower(hump.ReplaceAllString(text, "$1 $2")) }

func readHeading(text string) heading {
	h := heading{text: strings.TrimSpace(text), words: word.FindAllString(nameFormats(lowerCase(text)), -1)}
	// video1 and clip.mp4 are clips.
	if name := bare(text); !strings.ContainsAny(text, "./\\0123456789") {
		for role, names := range plainHeadings {
			if rank := slices.IndexFunc(names, func(names *regexp.Regexp) bool { return names.MatchString(name) }); rank >= 0 {
				h.role, h.rank = role, rank
				return h
			}
		}
	}
	h.readAsTime()
	return h
}

func (h heading) has(words *regexp.Regexp) bool {
	return slices.ContainsFunc(h.words, words.MatchString)
}

func (h heading) isPlural() bool {
	return strings.HasSuffix(bare(h.text), "s") && !strings.HasSuffix(bare(h.text), "class")
}
