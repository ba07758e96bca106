package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/sounder/pkg/badinput"
)

// Index finds columns by name.
type Index struct {
	// exact and folded give a column, or -1 where several fold alike.
	exact, folded map[string]int
}

// NewIndex prepares for many look-ups among names.
func NewIndex(names []string) Index {
	index := Index{make(map[string]int, len(names)), make(map[string]int, len(names))}
	for col, name := range names {
		index.exact[name] = col
		key := Fold(name)
		if _, clash := index.folded[key]; clash {
			col = -1
		}
		index.folded[key] = col
	}
	return index
}

// Find returns the column with that name, or else the only one that differs just in letter case, spaces
// and underscores. It returns -1 if there is none.
func (x Index) Find(name string) int {
	if col, ok := x.exact[name]; ok {
		return col
	}
	if col, ok := x.folded[Fold(name)]; ok {
		return col
	}
	return -1
}

// Find is Index.Find for a single look-up.
func Find(names []string, name string) int { return NewIndex(names).Find(name) }

// Fold removes the differences between spellings of one name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// Select returns the columns that a comma list of names, globs, numbers from 1 and ranges (24-30, or 24- to
// the end) picks, each once, in the order given. A name wins over any other reading, even if it holds commas.
func Select(names []string, list string) ([]int, error) {
	index := NewIndex(names)
	var picked []int
	seen := make([]bool, len(names))
	for items := strings.Split(list, ","); len(items) > 0; {
		cols, used := index.leadingName(items)
		if used == 0 {
			var err error
			if cols, err = expand(names, strings.TrimSpace(items[0])); err != nil {
				return nil, err
			}
		}
		items = items[max(1, used):]
		for _, col := range cols {
			if !seen[col] {
				picked, seen[col] = append(picked, col), true
			}
		}
	}
	return picked, nil
}

// leadingName finds the longest run of items that together spell a name.
func (x Index) leadingName(items []string) (cols []int, used int) {
	const mostCommas = 8
	for used = min(len(items), mostCommas+1); used > 0; used-- {
		if col := x.Find(strings.Join(items[:used], ",")); col >= 0 {
			return []int{col}, used
		}
	}
	return nil, 0
}

var numberRange = regexp.MustCompile(`^(\d{1,9})(-(\d{0,9}))?$`)

func expand(names []string, item string) (cols []int, err error) {
	if parts := numberRange.FindStringSubmatch(item); parts != nil {
		first, _ := strconv.Atoi(parts[1])
		last := first
		if parts[3] != "" {
			last, _ = strconv.Atoi(parts[3])
		} else if parts[2] != "" {
			last = len(names)
		}
		if first < 1 || first > last || last > len(names) {
			return nil, badinput.Errorf("%s is not within columns 1 to %d", item, len(names))
		}
		for col := first - 1; col < last; col++ {
			cols = append(cols, col)
		}
		return cols, nil
	}
	// Brackets stand for themselves, since names hold units in them far more often than globs hold sets.
	pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(norm.NFC.String(item)))
	for _, flags := range []string{"(?s)", "(?si)"} {
		glob, err := regexp.Compile(flags + "^" + pattern + "$")
		for col, name := range names {
			if err == nil && name != "" && glob.MatchString(name) {
				cols = append(cols, col)
			}
		}
		if len(cols) > 0 {
			return cols, nil
		}
	}
	return nil, badinput.Errorf("no column matches %s: there are %s", Quote(item), List(names))
}

// List quotes names for a message, shortening a long list.
func List(names []string) string {
	const longest = 20
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	var quoted []string
	for _, name := range names[:min(len(names), longest)] {
		quoted = append(quoted, Quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > longest {
		list += " and " + strconv.Itoa(len(names)-longest) + " more"
	}
	return list
}
