package dialect

import "strings"

// A Grammar has what the scanner and the parser must ask. They take any dialect's syntax wherever it can mean only one
// thing, so a field is needed only where the same text means different things.
type Grammar struct {
	// Comments, names and strings.

	// LineComments start a comment, besides "--".
	LineComments []string
	// DashesNeedSpace says that "--" starts a comment only before a space.
	DashesNeedSpace bool
	// NestedComments says that /* may open again within a comment.
	NestedComments bool
	// RunsVersionedComments says that what /*! … */ holds is SQL.
	RunsVersionedComments bool
	// NameQuotes are the marks that open a quoted name. Where " is not among them, it opens a string.
	NameQuotes string
	// QuotedNamesMayBeStrings says that "x" is a string if there is no such column.
	QuotedNamesMayBeStrings bool
	// NamesStartWithDigits says that 2fa is a name.
	NamesStartWithDigits bool
	// NamesArePaths says that the dots within a quoted name divide it, and that a project's name may have dashes without quotes.
	NamesArePaths bool
	// NameSigns may start a name without quotes. A table with such a name is temporary.
	NameSigns string
	// NumberSuffixes give a number its type, as in 10L.
	NumberSuffixes Words
	// TripleQuotes says that three marks open a string, which only three close.
	TripleQuotes bool
	// RawStringsEndAtAnyQuote says that in r'…' a backslash does not even keep a quote from closing the string.
	RawStringsEndAtAnyQuote bool
	// StringPrefixes are the letters, in lower case, that may touch a string's opening quote.
	StringPrefixes string
	// DollarQuotes says that $$ … $$ is a string, and TaggedDollarQuotes that $tag$ … $tag$ is too.
	DollarQuotes, TaggedDollarQuotes bool
	// Signs says what a name or a number means after @, $ or &. Without an entry the sign is an operator.
	Signs Signs

	// Words.

	// Reserved words are never a column's name unless they are quoted.
	Reserved Words
	// Niladic functions are called without brackets.
	Niladic Words
	// InfixWords are operators, besides those of standard SQL.
	InfixWords Words
	// PrefixWords are operators before one operand.
	PrefixWords Words
	// SelectOptions may follow SELECT, and say only how it is run.
	SelectOptions Words
	// LiteralPrefixes give a type or a character set to the string after them. With AnyTypeLeadsLiteral, any name does.
	LiteralPrefixes     Words
	AnyTypeLeadsLiteral bool
	// DatePartArguments says which argument of a function is a word such as the "day" in DATEADD(day, 1, d).
	DatePartArguments map[string]int
	// DateParts are the words that name one, besides those that the dialects share.
	DateParts Words
	// DatePartsNeedThreeArguments says that with two, the same functions take a date there.
	DatePartsNeedThreeArguments bool
	// TypeArguments says likewise which argument is a type.
	TypeArguments map[string]int
	// KeywordPairs are the words, besides those that all dialects share, that are keywords when they stand together.
	KeywordPairs Pairs

	// Expressions.

	// StringAliases says that a string may stand for an alias.
	StringAliases bool
	// ColonPaths says that a:b is a path into a value.
	ColonPaths bool
	// BracketLiterals says that [a] is an array, and {'k': v} an object.
	BracketLiterals bool
	// Lambdas says that x -> y is a function, and that a ->> b hands one statement's result to the next.
	Lambdas bool
	// PipesMeanOr says that || is OR.
	PipesMeanOr bool
	// IsCompares says that IS may compare any two values.
	IsCompares bool
	// AngleTypes says that a type's parts go between < and >, as in ARRAY<INT>.
	AngleTypes bool
	// AltersColumns says that ALTER TABLE may have COLUMNS where others have COLUMN.
	AltersColumns bool
	// LoadsByName says that the files of LOAD DATA say which columns they have.
	LoadsByName bool
	// SetNeverAssigns says that a SET in a block is a setting, and gives no value to a variable of the block's.
	SetNeverAssigns bool
	// BodiesAreMarked says that a routine's body starts with a word such as AS or BEGIN, and is never a bare statement.
	BodiesAreMarked bool
	// OwnOperators says that any run of operator signs is one operator.
	OwnOperators bool
	// IntervalsTakeExpressions says that INTERVAL is followed by any expression, and then its unit.
	IntervalsTakeExpressions bool

	// Statements.

	// Pipes says that a query may start with FROM, and go on with |>.
	Pipes bool
	// ScriptsDeclare says that a variable which is declared outside any block lasts to the end of the script.
	ScriptsDeclare bool
	// SetDefinesTemplates says that SET x = y gives ${x} its text.
	SetDefinesTemplates bool
	// ForeignFunctionsReadNoTables says that a function which is not written in SQL sees only its arguments.
	ForeignFunctionsReadNoTables bool
	// ExportVerbs start statements that write to files the rows of a query in a string.
	ExportVerbs Words
	// InertVerbs start statements that read nothing, besides those that all dialects share.
	InertVerbs Words
	// ColumnOptions end a column's type, and TableParts start what ALTER TABLE changes besides columns. Both add to the common ones.
	ColumnOptions, TableParts Words
	// UsesPostgresParser says that PostgreSQL's own parser is tried first.
	UsesPostgresParser bool
	// SelectIntoMakesTable says that, outside a routine, SELECT INTO names a new table and not a variable.
	SelectIntoMakesTable bool
	// CommasTakeConditions says that ON may follow a table that a comma joins.
	CommasTakeConditions bool
	// UsingRepeatsTargets says that a DELETE or an UPDATE may change several tables, and that USING lists those again.
	UsingRepeatsTargets bool
	// CreateAsMatchesByName says that the columns listed before the query of a CREATE TABLE do not rename the query's.
	CreateAsMatchesByName bool
	// ExecuteTakesText says that in a routine EXECUTE runs a string, with no IMMEDIATE.
	ExecuteTakesText bool
	// DeclareStartsSection says that one DECLARE leads all the declarations up to BEGIN.
	DeclareStartsSection bool
	// BareBlocks says that a block may stand alone, or be a routine's body, without quotes around it.
	BareBlocks bool
	// ModifyRestatesColumn says that ALTER TABLE … MODIFY gives the whole of a column's definition again.
	ModifyRestatesColumn bool
	// AlterVerbGovernsList says that in ALTER TABLE … DROP a, b the one verb is for all.
	AlterVerbGovernsList bool
	// IndexesAmongColumns says that CREATE TABLE may list KEY and INDEX beside its columns.
	IndexesAmongColumns bool

	Client Client
}

// Signs says what the signs stand for.
type Signs struct {
	AtName, DollarName, DollarNumber, AmpersandName, ColonName Sign
}

// A Sign is the meaning of a sign with a name or a number after it.
type Sign uint8

// The meanings.
const (
	Operator Sign = iota
	Value         // that the client or the session supplies
	Text          // that a tool puts in its place before the server sees it
	Stage         // a place where files are kept
	Column        // by its position
)

// A Client is the program that people run scripts with.
type Client struct {
	// BackslashCommands may stand anywhere, even within a statement.
	BackslashCommands bool
	// ShortCommands are the letters of those that take no arguments, so that SQL may follow on the line.
	ShortCommands string
	// LineMarks and LineWords start a command that lasts to the end of its line, between statements.
	LineMarks string
	LineWords Words
	// CellMark is a comment that ends a statement, in a notebook that was exported as source.
	CellMark string
}

// Words is a set of words in lower case.
type Words map[string]bool

// WordsOf makes a set of the words in some lists, which have spaces between them.
func WordsOf(lists ...string) Words {
	set := Words{}
	for word := range strings.FieldsSeq(strings.Join(lists, " ")) {
		set[word] = true
	}
	return set
}

// Pairs is a set of two words in lower case that are neighbours.
type Pairs map[[2]string]bool

// PairsIn returns each two words that are neighbours in some phrases, which have commas between them.
func PairsIn(phrases string) Pairs {
	pairs := Pairs{}
	for phrase := range strings.SplitSeq(phrases, ",") {
		words := strings.Fields(phrase)
		for i := 1; i < len(words); i++ {
			pairs[[2]string{words[i-1], words[i]}] = true
		}
	}
	return pairs
}

// What all the dialects share.
const (
	reservedEverywhere = `all and as case create distinct else exists from group having in intersect into is not null on or order
		select table then union when where`
	niladicEverywhere = `current_date current_time current_timestamp`
)
