#include "ingest/source/signatures.h"

#include "base/array.h"

#define BYTES(literal)                                                                                       \
    { (literal), sizeof(literal) - 1 }
#define BY_PYTHON(call) "read it in Python with " call ", and give the DataFrame to trajdb's ingest"
#define BY_PIPE(program) "pipe it through " program " -dc to 'trajdb ingest -'"

// Points are read from a zip archive, but a table of attributes is not. A special kind stands before the kind
// that it is built on.
static const struct {
    size_t offset;
    Text bytes;
    BinaryFormat format;
} SIGNATURES[] = {
    {0, BYTES("ARROW1"), {"an Arrow or Feather file", BY_PYTHON("pandas.read_feather")}},
    {0, BYTES("ORC"), {"an ORC file", BY_PYTHON("pandas.read_orc")}},
    {0, BYTES("\x80\x04\x95"), {"a Python pickle", BY_PYTHON("pandas.read_pickle")}},
    {0, BYTES("\x80\x05\x95"), {"a Python pickle", BY_PYTHON("pandas.read_pickle")}},
    {0, BYTES("\x93NUMPY"), {"a NumPy array", BY_PYTHON("numpy.load")}},
    {0, BYTES("\x89HDF"), {"an HDF5 or netCDF file", BY_PYTHON("xarray.open_dataset")}},
    {0, BYTES("CDF"), {"a netCDF file", BY_PYTHON("xarray.open_dataset")}},
    {0, BYTES("X\n\0\0\0"), {"an R data file", "save the table with write.csv"}},
    {0, BYTES("RDX"), {"an R data file", "save the table with write.csv"}},
    {68, BYTES("GP1"), {"a GeoPackage under another name", "name it .gpkg"}},
    {68,
     BYTES("trjd"),
     {"a trajdb database", "open it as the database, or pipe its 'trajdb export' to 'trajdb ingest -'"}},
    {0, BYTES("SQLite format 3"), {"an SQLite database", "save a table with sqlite3 -csv -header"}},
    {0,
     BYTES("\0\0\x27\x0A"),
     {"a part of a Shapefile on its own", "give the .shp file, with the others beside it"}},
    {0,
     BYTES("PK\x03\x04"),
     {"a zip archive or a workbook", "unpack an archive, or save a spreadsheet as CSV"}},
    {0,
     BYTES("\xD0\xCF\x11\xE0"),
     {"an Excel workbook of the old kind", "save a spreadsheet as CSV or as .xlsx"}},
    {257, BYTES("ustar"), {"a tar archive", "unpack it, and ingest the folder"}},
    {0, BYTES("7z\xBC\xAF"), {"a 7-Zip archive", "unpack it, and ingest the folder"}},
    {0, BYTES("Rar!"), {"a RAR archive", "unpack it, and ingest the folder"}},
    {0, BYTES("BZh"), {"packed by bzip2", BY_PIPE("bzip2")}},
    {0,
     BYTES("\xFD"
           "7zXZ"),
     {"packed by xz", BY_PIPE("xz")}},
    {0, BYTES("\x04\x22\x4D\x18"), {"packed by LZ4", BY_PIPE("lz4")}},
};

bool has_signature(Text start, Signature signature) {
    const Text examined = {start.bytes, MIN(start.length, 512)};
    return start.length >= signature.offset + signature.bytes.length &&
           memcmp(start.bytes + signature.offset, signature.bytes.bytes, signature.bytes.length) == 0 &&
           text_valid_length(examined) + (examined.length < start.length ? 3 : 0) < examined.length;
}

const BinaryFormat *binary_format_of(Text start) {
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (has_signature(start, (Signature){SIGNATURES[i].offset, SIGNATURES[i].bytes}))
            return &SIGNATURES[i].format;
    return NULL;
}
