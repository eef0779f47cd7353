package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"actionrec/internal/testclip"
)

type server struct {
	t      testing.TB
	url    string
	pid    int
	client *http.Client
}

// startServer checks, when the test ends, that the server never complained and left no file.
func startServer(t testing.TB, flags ...string) server {
	c, temporary := program(append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...), t.TempDir()
	var errOut bytes.Buffer
	c.Env, c.Stderr = append(os.Environ(), "TMPDIR="+temporary), &errOut
	out := must(c.StdoutPipe())
	must(0, c.Start())
	t.Cleanup(func() {
		must(0, c.Process.Signal(os.Interrupt))
		if err := c.Wait(); err != nil || errOut.Len() > 0 || len(must(os.ReadDir(temporary))) > 0 {
			t.Errorf("the server ended with %v, and said: %s", err, &errOut)
		}
	})
	line, _ := bufio.NewReader(out).ReadString('\n')
	return server{t, strings.TrimSpace(strings.TrimPrefix(line, "Listening on ")), c.Process.Pid, &http.Client{}}
}

// send takes headers as name, value, name, value...
func (s server) send(method, path string, body io.Reader, headers ...string) (status int, text string) {
	request := must(http.NewRequest(method, s.url+path, body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response := must(s.client.Do(request))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (s server) expect(status int, part, method, path string, body []byte, headers ...string) {
	s.t.Helper()
	if got, text := s.send(method, path, bytes.NewReader(body), headers...); got != status || !strings.Contains(text, part) {
		s.t.Errorf("%s %s %q: %d %s", method, path, headers, got, text)
	}
}

func (s server) uploads() (open int) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.pid))) {
		if target, _ := os.Readlink(file); strings.Contains(target, "actionrec-upload") {
			open++
		}
	}
	return open
}

func form(field, name string, content []byte) (body []byte, kind string) {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	must(0, w.WriteField("note", "ignored"))
	must(must(w.CreateFormFile(field, name)).Write(content))
	must(0, w.Close())
	return buffer.Bytes(), w.FormDataContentType()
}

func TestTheAPIAnswersAsClassifyDoes(t *testing.T) {
	model, path := routine(t)
	t.Chdir(filepath.Dir(path))
	video, s := must(os.ReadFile(path)), startServer(t, "-m", model, "--max-upload", "1")
	want, _ := command(t, 0, "classify", "--json", "-m", model, "routine.mp4")
	s.expect(200, "ok", "GET", "/healthz", nil)
	s.expect(200, want, "POST", "/v1/classify?name=routine.mp4", video)
	body, kind := form("video", "routine.mp4", video)
	s.expect(200, want, "POST", "/v1/classify", body, "Content-Type", kind)

	s.expect(400, "cannot be read", "POST", "/v1/classify", body[:len(body)/2], "Content-Type", kind)
	body, kind = form("file", "routine.mp4", video)
	s.expect(400, `no field \"video\"`, "POST", "/v1/classify", body, "Content-Type", kind)
	s.expect(400, "top must be", "POST", "/v1/classify?top=0", video)
	s.expect(400, "no parameter", "POST", "/v1/classify?labels=a", video)
	s.expect(422, "upload: the file is empty", "POST", "/v1/classify", nil)
	s.expect(422, "cut.mp4: truncated", "POST", "/v1/classify?name=cut.mp4", video[:len(video)/2])
	s.expect(422, "playlist", "POST", "/v1/classify?name=list.mp4", []byte("ffconcat version 1.0\nfile routine.mp4\n"))
	s.expect(413, "limit of 1 MB", "POST", "/v1/classify", make([]byte, 2<<20))
	if status, _ := s.send("POST", "/v1/classify", io.MultiReader(bytes.NewReader(make([]byte, 2<<20)))); status != 413 {
		t.Errorf("with no length: %d", status)
	}
	s.expect(400, "repeated", "POST", "/app/labels", []byte("a; A"))
	body, kind = form("clip only", "clip", video)
	s.expect(400, "at least two clips", "POST", "/app/train", body, "Content-Type", kind)
	body, kind = form("events", "events", fmt.Appendf(nil, `[{"path": %q, "events": [{"end": 1, "label": "a"}]}]`, path))
	s.expect(400, "for each recording", "POST", "/app/train", body, "Content-Type", kind)
	s.expect(422, "clip.model: not an actionrec model", "POST", "/app/model?name=clip.model", video)
	s.expect(400, "no classes", "POST", "/app/answers.csv", []byte("[{}]"))
	s.expect(410, "no longer", "GET", "/app/model?use=guess", nil)

	s.expect(403, "localhost", "GET", "/", nil, "Host", "other.example")
	s.expect(403, "localhost", "POST", "/v1/classify", video, "Host", "localhost.other.example")
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1"} {
		s.expect(403, "other sites", "POST", "/v1/classify", video, "Origin", origin)
		s.expect(403, "other sites", "GET", "/app/live", nil, "Origin", origin)
	}
	s.expect(200, `"top":[{"label"`, "POST", "/v1/classify?top=1&no_reject", video, "Origin", s.url)
	await(t, "the uploads are gone", func() bool { return s.uploads() == 0 })
}

func TestStallingOrLeavingFreesThePlace(t *testing.T) {
	model, path := routine(t)
	video, s := must(os.ReadFile(path)), startServer(t, "-m", model, "--threads", "1")
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	const admitted = 8
	for range admitted {
		body, unfinished := io.Pipe()
		context.AfterFunc(ctx, func() { unfinished.CloseWithError(ctx.Err()) })
		go s.client.Do(must(http.NewRequestWithContext(ctx, "POST", s.url+"/v1/classify", io.MultiReader(bytes.NewReader(make([]byte, 100<<10)), body)))) //nolint:errcheck // it is cancelled
	}
	await(t, "every place is taken", func() bool { return s.uploads() == admitted })
	s.expect(200, "ok", "GET", "/healthz", nil)
	await(t, "a stalled upload gives way", func() bool {
		status, text := s.send("POST", "/v1/classify", bytes.NewReader(video))
		if status != 200 && status != 429 {
			t.Fatal(status, text)
		}
		return status == 200
	})
	await(t, "one upload was dropped", func() bool { return s.uploads() == admitted-1 })
	leave()
	await(t, "the uploads are gone", func() bool { return s.uploads() == 0 })

	// An hour could not be worked through in the time that this waits.
	long := filepath.Join(t.TempDir(), "long.mp4")
	slow := must(os.ReadFile(testclip.FFmpeg(t, long, "-stream_loop", "299", "-i", path, "-c", "copy")))
	response := must(s.client.Post(s.url+"/app/analyse", "", bytes.NewReader(slow)))
	if response.Body.Close(); response.StatusCode != 200 {
		t.Fatal(response.Status)
	}
	await(t, "the work has stopped", func() bool { return s.uploads() == 0 })
	s.expect(200, "label", "POST", "/v1/classify", video)
}

func TestOtherAddressesNeedATokenAndTakeACertificate(t *testing.T) {
	t.Setenv("ACTIONREC_TOKEN", "")
	for _, address := range []string{"0.0.0.0:0", ":0", "[::]:0"} {
		if _, errOut := command(t, 2, "serve", "--addr", address); !strings.Contains(errOut, "needs a token") {
			t.Error(errOut)
		}
	}
	t.Chdir(t.TempDir())
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	pair := lender.TLS.Certificates[0]
	put("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))
	put("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}))
	t.Setenv("ACTIONREC_TOKEN", "open sesame")
	if help, _ := command(t, 0, "serve", "--help"); strings.Contains(help, "sesame") {
		t.Error(help)
	}
	s := startServer(t, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	s.client = lender.Client()
	video := must(os.ReadFile(filepath.Join(testdata, "leftwards.mp4")))
	s.expect(401, "Bearer", "POST", "/v1/classify", video)
	s.expect(401, "Bearer", "POST", "/v1/classify", video, "Authorization", "Bearer open")
	s.expect(401, "Bearer", "GET", "/app/live", nil)
	s.expect(401, "password", "GET", "/", nil)
	s.expect(200, "ok", "GET", "/healthz", nil)
	s.expect(200, "label", "POST", "/v1/classify", video, "Authorization", "Bearer open sesame", "Host", "lab.example")
}
