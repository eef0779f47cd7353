package decode

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"github.com/icholy/digest"
)

// newWebClient returns the client that fetches a stream's HTTP for FFmpeg, whose own does not check
// the name on a certificate, nor any certificate of HLS's segments.
func newWebClient(address *url.URL, security *tls.Config) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = security
	jar, _ := cookiejar.New(nil) // it fails only on options
	return &http.Client{Transport: &signIn{transport, address}, Jar: jar}
}

// signIn answers a server that asks for a name and password, in the way that it asks. Other servers never get them.
type signIn struct {
	*http.Transport
	address *url.URL
}

func (s *signIn) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.Transport.RoundTrip(request)
	user, to := s.address.User, request.URL
	if err != nil || response.StatusCode != http.StatusUnauthorized || user == nil ||
		to.Hostname() != s.address.Hostname() || (to.Scheme != "https" && s.address.Scheme == "https") {
		return response, err
	}
	response.Body.Close()
	password, _ := user.Password()
	request = request.Clone(request.Context())
	request.SetBasicAuth(user.Username(), password)
	if challenge, err := digest.FindChallenge(response.Header); err == nil {
		answer, err := digest.Digest(challenge, digest.Options{Method: request.Method, URI: to.RequestURI(), Count: 1, Username: user.Username(), Password: password})
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", answer.String())
	}
	return s.Transport.RoundTrip(request)
}

// A download reads a URL from any place on.
type download struct {
	ctx    context.Context
	client *http.Client
	io.ReadCloser
	location, mimeType string
	size               int64 // or -1
	seekable           bool
}

// get asks for the bytes from one place up to another, or to the end if that is 0.
func (d *download) get(from, to int64) error {
	request, err := http.NewRequestWithContext(d.ctx, http.MethodGet, d.location, nil)
	if err != nil {
		return errors.New("it names an address that is not valid")
	}
	if to > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, to-1))
	} else if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := d.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the address, whose query may be a secret
	}
	if code := response.StatusCode; code != http.StatusPartialContent && (code != http.StatusOK || from > 0) {
		response.Body.Close()
		return fmt.Errorf("the server answers %d %s", code, http.StatusText(code))
	}
	if d.ReadCloser != nil {
		d.Close()
	} else {
		d.size, d.mimeType = response.ContentLength, response.Header.Get("Content-Type")
		d.seekable = d.size > 0 && from == 0 && to == 0 && response.Header.Get("Accept-Ranges") != "none"
	}
	d.ReadCloser, d.location = response.Body, response.Request.URL.String()
	return nil
}

// decrypt replaces the body, a segment of HLS, with its plain bytes. The key and the first block are in hexadecimal.
func (d *download) decrypt(key, first string) error {
	const largestSegment = 1 << 28
	data, err := io.ReadAll(io.LimitReader(d, largestSegment))
	d.Close()
	keyBytes, _ := hex.DecodeString(key)
	firstBlock, _ := hex.DecodeString(first)
	block, keyErr := aes.NewCipher(keyBytes)
	if err != nil || keyErr != nil || len(firstBlock) != aes.BlockSize || len(data) == 0 || len(data)%aes.BlockSize != 0 {
		return errors.New("a segment cannot be decrypted")
	}
	cipher.NewCBCDecrypter(block, firstBlock).CryptBlocks(data, data)
	padding := min(int(data[len(data)-1]), aes.BlockSize)
	d.ReadCloser, d.seekable = io.NopCloser(bytes.NewReader(data[:len(data)-padding])), false
	return nil
}
