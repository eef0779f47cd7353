package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// SplitLists are the files of one official split.
type SplitLists struct {
	Number      int
	Train, Test []string
}

var ucfName = regexp.MustCompile(`^(train|test)list(\d+)\.txt$`)

// FindSplits finds UCF101's or HMDB51's split files in a folder, in order of number.
func FindSplits(dir string) ([]SplitLists, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := make([]SplitLists, 10)
	for _, entry := range entries {
		path, ucf, hmdb := filepath.Join(dir, entry.Name()), ucfName.FindStringSubmatch(entry.Name()), hmdbName.FindStringSubmatch(entry.Name())
		if hidden(entry) || (ucf == nil && hmdb == nil) {
			continue
		}
		number, err := strconv.Atoi(append(ucf, hmdb...)[2])
		if err != nil || number >= len(all) {
			return nil, fmt.Errorf("%s: splits are numbered up to %d", path, len(all)-1)
		}
		s := &all[number]
		if s.Number = number; hmdb != nil || ucf[1] == "train" {
			s.Train = append(s.Train, path)
		}
		if hmdb != nil || ucf[1] == "test" {
			s.Test = append(s.Test, path)
		}
	}
	if all = slices.DeleteFunc(all, func(s SplitLists) bool { return s.Train == nil || s.Test == nil }); len(all) == 0 {
		return nil, fmt.Errorf("%s: holds neither trainlist01.txt and testlist01.txt, nor files such as run_test_split1.txt", dir)
	}
	return all, nil
}
