package parquetfile

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// unknownMark is the field id that tells a column whose logical type is newer than the library.
const unknownMark = 0x7fee_d6a7

// readFooter is the library's own, but for a logical type that it does not know, over which it would refuse the whole file.
func readFooter(file *io.SectionReader) (*metadata.FileMetaData, error) {
	var tail [8]byte
	if _, err := file.ReadAt(tail[:], max(file.Size()-8, 0)); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != magic || size > file.Size()-8 {
		return nil, errors.New("it does not end in a footer")
	}
	footer := make([]byte, size)
	if _, err := file.ReadAt(footer, file.Size()-8-size); err != nil {
		return nil, err
	}
	footer, err := withoutUnknownTypes(footer)
	if err != nil {
		return nil, err
	}
	meta, err := metadata.NewFileMetaData(footer, nil)
	if err == nil {
		meta.SetSourceFileSize(file.Size())
	}
	return meta, err
}

func withoutUnknownTypes(footer []byte) ([]byte, error) {
	raw := zeroOf(metadata.FileMetaData{}.FileMetaData)
	protocol := thrift.NewTCompactProtocolFactoryConf(nil)
	reader := thrift.NewTDeserializer()
	reader.Protocol = protocol.GetProtocol(reader.Transport)
	if err := reader.Read(context.Background(), raw, footer); err != nil {
		return nil, err
	}
	isChanged := false
	for _, element := range raw.Schema {
		if element.LogicalType != nil && element.LogicalType.CountSetFieldsLogicalType() == 0 {
			element.LogicalType, element.FieldID, isChanged = nil, new(int32(unknownMark)), true
		}
	}
	if !isChanged {
		return footer, nil
	}
	raw.ColumnOrders = nil // which may be as new
	writer := thrift.NewTSerializer()
	writer.Protocol = protocol.GetProtocol(writer.Transport)
	return writer.Write(context.Background(), raw)
}

// zeroOf makes a value of a type that the library keeps internal.
func zeroOf[T any](*T) *T { return new(T) }
