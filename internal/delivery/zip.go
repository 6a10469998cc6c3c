package delivery

import (
	"archive/zip"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// withinZip opens the one file of an archive. It returns nil for a workbook, which is a format of its own.
func (u *unpacked) withinZip() (io.ReadCloser, error) {
	whole, err := u.ranges()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, problem.New("this is a zip file or a workbook, and it is cut off or damaged").Try(cells.AskAgain)
	}
	var members []*zip.File
	var names []string
	for _, f := range archive.File {
		if f.Name == "[Content_Types].xml" {
			return nil, nil
		}
		isAside := strings.HasPrefix(f.Name, "__MACOSX/") || strings.HasPrefix(path.Base(f.Name), ".")
		if !isAside && !f.FileInfo().IsDir() {
			members, names = append(members, f), append(names, f.Name)
		}
	}
	const encrypted = 1
	switch {
	case len(members) == 0:
		return nil, problem.New("the zip file is empty").Try(cells.AskAgain)
	case slices.Contains(names, "mimetype"):
		return nil, problem.New("this is an OpenDocument file").Try("save it as .xlsx or CSV")
	case len(members) > 1:
		return nil, problem.New("the zip file has %d files, and only one can be the delivery: %s", len(names), words.List(names, 4)).
			Try("unpack it, and name the file; or give the parts of one table as a glob")
	case members[0].Flags&encrypted != 0:
		return nil, problem.New("the zip file has a password").Try("unpack it first")
	}
	u.name = names[0]
	member, err := members[0].Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, problem.New("the zip file is packed by method %d, and only Deflate is read", members[0].Method).Try("unpack it first")
	}
	return member, err
}
