package bi

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
)

// The limits on one file's archives.
const (
	maxNesting  = 2
	maxMembers  = 50_000
	maxUnpacked = 256 << 20 // of what is read, so not of the extracts and pictures
)

var errTooLarge = fmt.Errorf("it unpacks to more than %d MiB, or %d files", maxUnpacked>>20, maxMembers)

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

func isArchive(name string, head []byte) bool {
	return isZip(head) || artefact.HasEnding(name, ".zip", ".twbx", ".tdsx", ".pbit", ".xlsx", ".xlsm", ".tar.gz", ".tgz")
}

func (s *sorting) unpack(f artefact.File, head []byte, onDisk string, depth int) error {
	switch {
	case depth >= maxNesting:
		return fmt.Errorf("it is an archive within %d others", depth)
	case !isZip(head) && artefact.HasEnding(f.Name, "gz"):
		return s.untar(f, depth)
	}
	archive, err := openZip(f, onDisk)
	if err != nil {
		return err
	}
	if len(archive.File) > maxMembers {
		return errTooLarge
	}
	for _, member := range archive.File {
		name := f.Name + path.Join("/", member.Name)
		if member.FileInfo().IsDir() || isPassedOver(name) || isData(member.Name) {
			continue
		}
		if s.unpacked += int64(min(member.UncompressedSize64, artefact.MaxSize)); s.unpacked > maxUnpacked {
			return errTooLarge
		}
		s.add(artefact.File{Name: name, Open: member.Open}, "", depth+1)
	}
	return nil
}

// isData reports whether a member holds a workbook's cells, or files that Tableau has packed with its own.
func isData(member string) bool {
	folder := path.Dir(member)
	isPacked, _ := path.Match("Data/*", folder)
	return folder == "xl/worksheets" || member == "xl/sharedStrings.xml" || isPacked && !artefact.HasEnding(member, ".tds", ".tdsx")
}

func openZip(f artefact.File, onDisk string) (*zip.Reader, error) {
	var in io.ReaderAt = reopened(onDisk)
	var size int64
	if onDisk == "" {
		data, err := f.Bytes()
		if err != nil {
			return nil, err
		}
		in, size = bytes.NewReader(data), int64(len(data))
	} else if info, err := os.Stat(onDisk); err == nil {
		size = info.Size()
	}
	archive, err := zip.NewReader(in, size)
	if err != nil {
		return nil, errors.New("it is damaged, cut off or locked with a password")
	}
	return archive, nil
}

// reopened is a file that is open only while it is read, since there may be thousands.
type reopened string

func (name reopened) ReadAt(p []byte, offset int64) (int, error) {
	f, err := os.Open(string(name))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(p, offset)
}

func (s *sorting) untar(f artefact.File, depth int) error {
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	plain, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	archive := tar.NewReader(plain)
	for members := 0; ; members++ {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if s.unpacked += header.Size; s.unpacked > maxUnpacked || members > maxMembers {
			return errTooLarge
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
		if name := f.Name + path.Join("/", header.Name); header.Typeflag == tar.TypeReg && !isPassedOver(name) {
			s.add(artefact.File{Name: name, Open: open}, "", depth+1)
		}
	}
}
