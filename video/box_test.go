package video

import "testing"

func TestParseBox(t *testing.T) {
	if box, err := ParseBox(" 0, 20 ,320,240"); err != nil || box != (Box{0, 20, 320, 240}) {
		t.Errorf("%v, %v", box, err)
	}
	for _, text := range []string{"", "1,2,300", "1,2,300,400,5", "-1,2,300,400", "0.1,0.2,0.5,0.5", "0,0,0,0", "0,0,320x240", "0,0,99999999999,20"} {
		if _, err := ParseBox(text); err == nil {
			t.Errorf("%q passes", text)
		}
	}
}

func FuzzParseBox(f *testing.F) {
	f.Add("10,20,320,240")
	f.Fuzz(func(t *testing.T, text string) {
		if box, err := ParseBox(text); err == nil {
			if again, _ := ParseBox(box.String()); again != box || box.Rect().Empty() {
				t.Errorf("%q gives %v, and then %v", text, box, again)
			}
		}
	})
}
