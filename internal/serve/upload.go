package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"net/http"
	"os"
	"regexp"
	"strings"

	"actionrec"
)

// An upload is a client's video. Its file has no name on the disk, so that not even a crash leaves it behind.
type upload struct {
	file  *os.File
	name  string
	field string
}

// path lets the decoder's process open it too.
func (u upload) path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), u.file.Fd()) }

func (u upload) content() io.Reader { return io.NewSectionReader(u.file, 0, math.MaxInt64) }

type uploads []upload

func (all uploads) close() {
	for _, u := range all {
		u.file.Close()
	}
}

// blame turns the fault of a video into a refusal, under the client's name for it.
func (all uploads) blame(err error) error {
	if !actionrec.IsVideoError(err) {
		return err
	}
	for _, u := range all {
		if cause, is := strings.CutPrefix(err.Error(), u.path()+": "); is {
			return refusal{http.StatusUnprocessableEntity, fmt.Errorf("%s: %s", u.name, cause)}
		}
	}
	return err
}

// named puts the client's names in place of the paths in an error.
func (all uploads) named(err error) error {
	names := map[string]string{}
	for _, u := range all {
		names[u.path()] = u.name
	}
	return errors.New(uploadPath.ReplaceAllStringFunc(err.Error(), func(path string) string { return names[path] }))
}

var uploadPath = regexp.MustCompile(`/proc/\d+/fd/\d+`)

func (all *uploads) add(field, name string, content io.Reader) error {
	file, err := os.CreateTemp("", "actionrec-upload-")
	if err != nil {
		return err
	}
	*all = append(*all, upload{file, cmp.Or(name, "upload"), field})
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return err
}

// read runs use, which reads an admitted request's body, and then reads the body to its end.
func read(r *http.Request, use func() error) error {
	err := use()
	if err == nil {
		_, err = io.Copy(io.Discard, r.Body)
	}
	return readFault(err)
}

// receiveParts keeps the parts of a form whose field wanted accepts. The caller must close them, whatever the error.
func receiveParts(r *http.Request, most int, wanted func(field string) bool) (all uploads, err error) {
	err = read(r, func() error {
		parts, err := r.MultipartReader()
		if err != nil {
			return err
		}
		for {
			part, err := parts.NextPart()
			switch {
			case err == io.EOF: //nolint:errorlint // a wrapped one is a form that was cut short
				return nil
			case err != nil:
				return err
			case !wanted(part.FormName()):
			case len(all) == most:
				return fmt.Errorf("it holds more videos than the %d that are taken at once", most)
			default:
				if err := all.add(part.FormName(), part.FileName(), part); err != nil {
					return err
				}
			}
		}
	})
	return all, err
}

// withVideo receives the body, or the form's field "video", and then waits its turn to work on it.
func (s *Server) withVideo(r *http.Request, work func(upload) error) (err error) {
	var all uploads
	defer func() { all.close() }()
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		all, err = receiveParts(r, 1, func(field string) bool { return field == "video" })
	} else {
		err = read(r, func() error { return all.add("", r.URL.Query().Get("name"), r.Body) })
	}
	if err == nil && len(all) == 0 {
		err = badRequest(errors.New(`the form has no field "video"`))
	}
	if err != nil {
		return err
	}
	return all.blame(s.inTurn(r.Context(), func() error { return work(all[0]) }))
}
