package main

import (
	"strings"
	"testing"
)

func TestMineReportsLineNumbers(t *testing.T) {
	const twice = `{"routines":[{"count":2,"spans":[[1,3],[5,7]],"actions":["a","b","c"]}]}`
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"JSON": {[]string{
			"\ufeff" + `{"action":"x"}`, `{"action":"a","t":"2020-02-25T00:36:16.639Z"}`, `{"action":"b","t":7}`,
			`{"action":"c","t":"soon"}`, "", `{"action":"a","t":null}`, `{"action":"b","case":9}`, `{"action":"c"}`,
		}, twice},
		"TSV":     {[]string{"1\tx", "2\ta\r", "3\tb", "4.5\tc", " ", "5\ta", "6\tb", "7\tc"}, twice},
		"none":    {[]string{"1\ta", "2\tb"}, `{"routines":[]}`},
		"no line": {nil, `{"routines":[]}`},
	} {
		var out, errs strings.Builder
		if code := run([]string{"mine", taskFile(t, c.lines...)[0], "--json"}, &out, &errs); code != 0 || out.String() != c.want+"\n" {
			t.Errorf("%s: got %d, %s%s, want %s", name, code, &out, &errs, c.want)
		}
	}
}

func TestMineRefusesBadInput(t *testing.T) {
	for _, line := range []string{`{"action":`, `{"t":1}`, `{"action":3}`, "word", "soon\ta", "1\t"} {
		if _, err := mineFile(taskFile(t, "1\ta", line)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q: got %v, want an error that names line 2", line, err)
		}
	}
	if _, err := mineFile(append(taskFile(t, "1\ta"), taskFile(t, "1\ta")...)); err == nil {
		t.Error("two files were accepted")
	}
}
