package report

import (
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/sounder/pkg/internal/modeltest"
)

// harness opens the page in a frame, and prints what the browser made of it.
const harness = `<iframe src="page.html" width="400"></iframe><pre></pre><script>
onload = () => {
	const page = frames[0].document
	const svg = image => new DOMParser().parseFromString(new TextDecoder().decode(
		Uint8Array.from(atob(image.src.split(",")[1]), c => c.charCodeAt(0))), "image/svg+xml")
	const pictures = [...page.images].map(svg)
	document.querySelector("pre").textContent = JSON.stringify({
		Title: page.title,
		Text: page.body.textContent,
		Tags: [page, ...pictures].flatMap(d => [...new Set([...d.querySelectorAll("*")].map(e => e.localName))]),
		Labels: pictures.flatMap(d => [...d.querySelectorAll("text")].map(e => e.textContent)),
		Widths: [...page.images].map(image => image.naturalWidth),
		Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
	})
}</script>`

type rendering struct {
	Title, Text  string
	Tags, Labels []string
	Widths       []int
	Overflow     int
	requests     []string
}

func render(t *testing.T, page *Page) (r rendering) {
	t.Helper()
	modeltest.Need(t, "Chromium", "chromium", "--version")
	dir := t.TempDir()
	if err := page.WriteHTML(filepath.Join(dir, "page.html")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte(`<link rel="icon" href="data:,">`+harness), 0o644); err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, request.URL.Path)
		http.FileServer(http.Dir(dir)).ServeHTTP(w, request)
	}))
	// Chromium's sandbox cannot start as root, which CI is.
	dom, err := exec.CommandContext(t.Context(), "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--dump-dom", server.URL).Output()
	server.Close()
	if err != nil {
		t.Fatal(err)
	}
	printed := regexp.MustCompile(`<pre>(.+)</pre>`).FindSubmatch(dom)
	if printed == nil {
		t.Fatalf("the browser printed %s", dom)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(printed[1]))), &r); err != nil {
		t.Fatal(err)
	}
	r.requests = requests
	return r
}

func TestMarkupInNamesStaysTextInChromium(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	names := []string{`<img src=leak onerror="alert(1)">`, `</text><script>alert('é')</script>`, `<b>a &amp; b</b>`, `]]><!-- {{.Title}}`, `<i>yes</i>`, `</table><u>no`}
	run := discRun(t, names)
	run.Name = `</title><marquee>run`
	page, err := run.Page()
	if err != nil {
		t.Fatal(err)
	}
	r := render(t, page)
	for _, name := range names {
		if !strings.Contains(r.Text, name) || !slices.Contains(r.Labels, name) {
			t.Errorf("%s is not in both the page's text and its figures", name)
		}
	}
	for _, tag := range []string{"script", "b", "i", "u", "marquee", "parsererror"} {
		if slices.Contains(r.Tags, tag) {
			t.Errorf("the page has a %s element", tag)
		}
	}
	if r.Title != page.Title || len(r.Widths) != 3 || slices.Contains(r.Widths, 0) || r.Overflow > 0 {
		t.Errorf("the title is %q, the figures are %v wide, and a narrow window overflows by %d", r.Title, r.Widths, r.Overflow)
	}
	if !slices.Equal(r.requests, []string{"/", "/page.html"}) {
		t.Errorf("the browser asked for %q", r.requests)
	}
}
