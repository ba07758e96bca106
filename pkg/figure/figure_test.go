package figure

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"
)

func TestUsersTextStaysTextInSVG(t *testing.T) {
	const name = `</text><script>alert("&")</script>`
	picture, err := New(Chart{Title: name + "\x00", Series: []Series{{Name: name, X: []float64{1}, Y: []float64{2}}}}).Render(SVG)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Text []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(picture, &svg); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(svg.Text, name) {
		t.Errorf("the legend is not among %q", svg.Text)
	}
}

func TestAwkwardNumbersAreDrawn(t *testing.T) {
	for _, values := range [][]float64{nil, {0}, {1e30, 1e30}, {math.NaN(), math.Inf(1)}, {-1, 0, 1e-30, 1e30}, {1, 1 + 1e-15}} {
		for style := range Segments + 1 {
			chart := Chart{LogY: true, Series: []Series{{"a", values, values, style, nil}}}
			if picture, err := New(chart).Render(SVG); err != nil || bytes.Contains(picture, []byte("NaN")) {
				t.Errorf("style %d of %v: error %v, or NaN in the picture", style, values, err)
			}
		}
	}
}

// firstPixel finds the leftmost pixel of a colour.
func firstPixel(t *testing.T, picture image.Image, want color.NRGBA) image.Point {
	t.Helper()
	for x := range picture.Bounds().Dx() {
		for y := range picture.Bounds().Dy() {
			if color.NRGBAModel.Convert(picture.At(x, y)) == want {
				return image.Pt(x, y)
			}
		}
	}
	t.Fatalf("no pixel is %v", want)
	return image.Point{}
}

func TestMapRunsDownThenAcross(t *testing.T) {
	file, err := New(Map{X: Span{High: 2}, Y: Span{High: 2}, Scale: Span{High: 4}, Values: []float32{0, 1, 2, 3}, Rows: 2, Ramp: Sea}).Render(PNG)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	first, below, beside := firstPixel(t, picture, Sea[0]), firstPixel(t, picture, Sea[1]), firstPixel(t, picture, Sea[2])
	if below.Y < first.Y+100 || below.X > first.X+5 || beside.X < first.X+100 {
		t.Errorf("cells start at %v, %v and %v", first, below, beside)
	}
}
