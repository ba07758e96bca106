package query

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
)

const (
	journalFile   = "journal.jsonl"
	journalFormat = "sounder-journal"
	// JournalVersion is the version of the journal's format.
	JournalVersion = 1
)

type journalHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// IsCampaign reports whether a directory has a journal.
func IsCampaign(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, journalFile))
	return err == nil
}

// Read returns what a campaign's journal says. It may be called while the campaign goes on.
func Read(dir string) (*Ledger, error) {
	ledger, _, err := readJournal(filepath.Join(dir, journalFile))
	return ledger, err
}

// readJournal also returns the length of the whole lines. A last line without an end was cut short
// by a crash, and so was never acted on.
func readJournal(path string) (*Ledger, int64, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, badinput.Errorf("%s is not a campaign: start one with 'sounder query run' or 'sounder query ask'", filepath.Dir(path))
	} else if err != nil {
		return nil, 0, badinput.Mark(err)
	}
	defer file.Close()
	ledger, length, err := replay(file)
	if err != nil {
		return nil, 0, badinput.Errorf("%s: %w", path, err)
	}
	return ledger, length, nil
}

func replay(journal io.Reader) (ledger *Ledger, length int64, err error) {
	lines, ledger := bufio.NewReader(journal), new(Ledger)
	line, _ := lines.ReadBytes('\n')
	var header journalHeader
	if json.Unmarshal(line, &header) != nil || header.Format != journalFormat {
		return nil, 0, errors.New("it is not a journal")
	} else if header.Version != JournalVersion {
		return nil, 0, fmt.Errorf("it has format version %d, and this Sounder reads version %d", header.Version, JournalVersion)
	}
	for number := 2; ; number++ {
		length += int64(len(line))
		if line, err = lines.ReadBytes('\n'); errors.Is(err, io.EOF) {
			return ledger, length, ledger.Plan.validate()
		}
		var r record
		if err == nil {
			err = json.Unmarshal(line, &r)
		}
		if err == nil {
			err = ledger.apply(r)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("line %d is damaged: %w", number, err)
		}
	}
}

func encode(records []record) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, r := range records {
		if err := encoder.Encode(r); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

func createJournal(dir string, records []record) error {
	header, _ := json.Marshal(journalHeader{journalFormat, JournalVersion})
	text, err := encode(records)
	if err != nil {
		return err
	}
	if IsCampaign(dir) {
		return badinput.Errorf("%s already holds a campaign", dir)
	}
	if err := atomicfile.WriteBytes(filepath.Join(dir, journalFile), 0o644, append(append(header, '\n'), text...)); err != nil {
		return err
	}
	// The name must outlast a power cut too. Some systems cannot sync a directory, and need not.
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

func openJournal(dir string) (*Ledger, *os.File, error) {
	path := filepath.Join(dir, journalFile)
	ledger, length, err := readJournal(path)
	if err == nil {
		err = os.Truncate(path, length)
	}
	if err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	return ledger, file, err
}

// note puts records on disk, and only then into the ledger.
func (c *Campaign) note(records ...record) error {
	if c.journal != nil && len(records) > 0 {
		text, err := encode(records)
		if err == nil {
			_, err = c.journal.Write(text)
		}
		if err == nil {
			err = c.journal.Sync()
		}
		if err != nil {
			// Anything added after part of a line would damage the journal.
			c.journal.Close()
			return fmt.Errorf("writing the journal: %w", err)
		}
	}
	for _, r := range records {
		if err := c.apply(r); err != nil {
			return err
		}
	}
	return nil
}
