package help

import (
	"fmt"
	"slices"
	"strings"
)

// Markdown returns the reference of every command. A flag that several commands share is described once, after them.
func (m Manual) Markdown() string {
	var commands []named
	takers := map[flag][]string{}
	for _, job := range m.Jobs {
		for _, c := range m.leaves(job.Commands) {
			commands = append(commands, c)
			for _, f := range m.flags(c.Command) {
				takers[f] = append(takers[f], "`"+c.path+"`")
			}
		}
	}
	var page strings.Builder
	var titles []string
	shared := map[string][]flag{}
	for _, c := range commands {
		fmt.Fprintf(&page, "## %s\n\n%s.\n\n    %s\n\n", c.path, sentence(c.Usage), m.Examples[c.path][0])
		var own []flag
		for _, f := range m.flags(c.Command) {
			switch title := strings.Join(takers[f], ", "); {
			case len(takers[f]) == 1:
				own = append(own, f)
			case shared[title] == nil:
				titles = append(titles, title)
				fallthrough
			case !slices.Contains(shared[title], f):
				shared[title] = append(shared[title], f)
			}
		}
		page.WriteString(table("Flag", own))
	}
	page.WriteString("## Shared flags\n\n")
	for _, title := range titles {
		page.WriteString(table("For "+title, shared[title]))
	}
	fmt.Fprintf(&page, "## Exit codes and environment\n\n```text\n%s\n```\n", m.App.Description)
	return page.String()
}

func table(title string, flags []flag) string {
	if len(flags) == 0 {
		return ""
	}
	text, cell := fmt.Sprintf("| %s | Meaning | Default |\n| --- | --- | --- |\n", title), strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`)
	for _, f := range flags {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", f.names, cell.Replace(f.meaning), cell.Replace(f.fallback))
	}
	return text + "\n"
}
