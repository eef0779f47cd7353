package serve

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Access says where the server listens, and whom it answers.
type Access struct {
	Address string
	Token   string
	// Certificate and Key name PEM files.
	Certificate, Key string

	origins []string // see [Access.AllowOrigin]
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

// Exposed reports an address that other machines may reach.
func (a Access) Exposed() bool {
	host, _, _ := net.SplitHostPort(a.Address)
	return !isLoopback(host)
}

// Validate reports settings that are incomplete or unsafe.
func (a Access) Validate() error {
	switch _, _, err := net.SplitHostPort(a.Address); {
	case err != nil:
		return fmt.Errorf("the address %q is not HOST:PORT", a.Address)
	case a.Exposed() && a.Token == "":
		return fmt.Errorf("other machines can reach %s, so it needs a token: set ACTIONREC_TOKEN to the output of `openssl rand -hex 16`, or give --token", a.Address)
	case (a.Certificate == "") != (a.Key == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	return nil
}

// Listen opens the address, with TLS if there is a certificate.
func (a Access) Listen() (net.Listener, error) {
	if a.Certificate == "" {
		return net.Listen("tcp", a.Address)
	}
	pair, err := tls.LoadX509KeyPair(a.Certificate, a.Key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", a.Certificate, a.Key, err)
	}
	return tls.Listen("tcp", a.Address, &tls.Config{Certificates: []tls.Certificate{pair}})
}

// URL returns the address of the page.
func (a Access) URL(listener net.Listener) string {
	if a.Certificate != "" {
		return "https://" + listener.Addr().String()
	}
	return "http://" + listener.Addr().String()
}

// A guard keeps other sites, and clients without the token, away from the server.
type guard struct {
	token   string
	origins []string
	// pass stands for the token in a browser's cookie, which other ports of the host get too. It ends with the process.
	pass, cookie string
}

func newGuard(a Access) guard {
	return guard{a.Token, a.origins, rand.Text(), "actionrec-" + rand.Text()[:8]}
}

func same(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// checkSite refuses a page of another site. Such a page can also point its own name at this machine,
// and without a token only the Host header shows that.
func (g guard) checkSite(r *http.Request) error {
	if g.token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return refusal{http.StatusForbidden, errors.New("this server answers only to localhost; under another name it needs a token")}
	}
	for _, origin := range r.Header.Values("Origin") {
		if parsed, err := url.Parse(origin); !g.welcomes(r) && (err != nil || !strings.EqualFold(parsed.Host, r.Host)) {
			return refusal{http.StatusForbidden, errors.New("pages of other sites may not use this server; --allow-origin opens /v1 to one")}
		}
	}
	return nil
}

func (g guard) admits(r *http.Request) bool {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	cookie, err := r.Cookie(g.cookie)
	return g.token == "" || (strings.EqualFold(scheme, "Bearer") && same(bearer, g.token)) || (err == nil && same(cookie.Value, g.pass))
}

// signIn takes the form of the sign-in page.
func (g guard) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<12)
	target := "/#wrong"
	if same(strings.TrimSpace(r.PostFormValue("token")), g.token) {
		target = "/"
		http.SetCookie(w, &http.Cookie{Name: g.cookie, Value: g.pass, Path: "/", HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteStrictMode})
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}
