package serve

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var plainHost = regexp.MustCompile(`^(?:[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::\d+)?$`)

// AllowOrigin lets the pages of one site call the API. It takes the site as an address bar shows it.
func (a *Access) AllowOrigin(site string) error {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(site)))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || !plainHost.MatchString(u.Host) || u.User != nil ||
		strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return fmt.Errorf("%.200q is not one site, such as https://example.org or http://localhost:3000, with no path or wildcard", site)
	}
	// A browser leaves the usual port out.
	a.origins = append(a.origins, u.Scheme+"://"+strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme]))
	return nil
}

// welcomes reports a request to the API from a site that is allowed. The page's own routes stay closed to every other site.
func (g guard) welcomes(r *http.Request) bool {
	origins := r.Header.Values("Origin")
	return len(origins) == 1 && slices.Contains(g.origins, origins[0]) && (strings.HasPrefix(r.URL.Path, "/v1/") || r.URL.Path == "/healthz")
}

// share lets a browser show the answer to such a site, which must send the token itself: cookies are not allowed.
// It reports whether the request was a preflight, which has no token and is now answered.
func (g guard) share(w http.ResponseWriter, r *http.Request) (answered bool) {
	if !g.welcomes(r) {
		return false
	}
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	h.Set("Access-Control-Expose-Headers", "Retry-After")
	h.Set("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST")
	h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	h.Set("Access-Control-Allow-Private-Network", "true")
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}
