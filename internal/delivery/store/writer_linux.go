package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// HasWriter reports whether some process is known to have a local file open for writing.
func HasWriter(location string) bool {
	f, err := os.Open(location)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK) // which ends with the closing
	return errors.Is(err, unix.EAGAIN)
}
