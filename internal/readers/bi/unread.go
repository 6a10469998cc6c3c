package bi

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/scan"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// unsupported claims the artefacts that no provider reads, so that none is passed over in silence.
type unsupported struct{}

const (
	declareIt = "; say what it reads under outbound, and take it out of bi"
	// isEmpty is for a file that may never have been an artefact. So it protects no table, and only keeps the list from being whole.
	isEmpty = "the file is empty; export it again, or delete it"
)

// reasons are by ending.
var reasons = map[string]string{
	".pbix": "the model in a .pbix cannot be read; save it beside this one as a .pbip or a .pbit",
	".xls":  "the connections of an .xls cannot be read; save it as .xlsx instead",
	".xlsb": "the connections of an .xlsb cannot be read; save it as .xlsx instead",
	".rdl":  "paginated reports are not read" + declareIt,
	".rpt":  "Crystal reports are not read" + declareIt,
	".qvf":  "Qlik's apps are not read" + declareIt,
	".tfl":  "Tableau Prep's flows are not read" + declareIt,
	".tflx": "Tableau Prep's flows are not read" + declareIt,
}

var cubeModel = regexp.MustCompile("(?m)^cubes:|^cube\\(\\s*[`'\"]")

func reasonFor(name string) string   { return reasons[strings.ToLower(path.Ext(name))] }
func isUnsupported(name string) bool { return reasonFor(name) != "" }

func (unsupported) Claims(name, head string) bool {
	return isUnsupported(name) || cubeModel.MatchString(head)
}

func (unsupported) Read(files []artefact.File, _ manifests.Dialect) (found artefact.Found) {
	for _, f := range files {
		reason := reasonFor(f.Name)
		if reason == "" {
			reason = "Cube's models are not read" + declareIt
		}
		found.Unread = append(found.Unread, artefact.Unread{File: f.Name, Reason: reason})
	}
	return found
}

// gapsFor protects the tables that each unread file names or, if it has no words to go by, all tables.
// Its words are taken afresh each time and never cached, since a password may be among them.
func gapsFor(unread []artefact.Unread, files []glob.File) (found source.Found) {
	for _, u := range unread {
		from := artefact.AnyTable
		if u.Reason == isEmpty {
			from = "(SELECT 1) x"
		} else if i := slices.IndexFunc(files, func(f glob.File) bool { return f.Name == u.File }); i >= 0 {
			if words := wordsOf(files[i].Path); len(words) > 0 {
				from = "x WHERE '" + strings.Join(words, " ") + "'"
			}
		}
		found.Sources = append(found.Sources, lineage.Source{
			SQL: "SELECT * FROM " + from, File: u.File, Line: 1, Unreadable: u.Reason, Generated: true,
			Consumer: lineage.Consumer{Name: path.Base(u.File), Kind: lineage.Workbook},
		})
		found.Hidden = u.File + " could not be read"
	}
	return found
}

func wordsOf(path string) []string {
	text, err := artefact.File{Open: func() (io.ReadCloser, error) { return os.Open(path) }}.Text()
	if err != nil || strings.Contains(text, "\x00") || isArchive(path, nil) || reasonFor(path) == reasons[".pbix"] {
		return nil
	}
	return artefact.Distinct(slices.Collect(scan.Words(strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text))))
}
