#include "models/parsing/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, COUNTING_BYTES = 1 << 16 };

/* Without a place for the output it only counts, up to the first length beyond the limit. */
static status inflate_all(const char *bytes, size_t length, size_t limit_bytes, byte_run *out, message *why)
{
    unsigned char discarded[COUNTING_BYTES];
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)length};
    int code = inflateInit2(&stream, GZIP_WINDOW_BITS);
    for (out->length = 0; code == Z_OK && out->length <= limit_bytes;) {
        const uInt room = out->bytes ? (uInt)(limit_bytes + 1 - out->length) : COUNTING_BYTES;
        stream.next_out = out->bytes ? (Bytef *)out->bytes + out->length : discarded;
        stream.avail_out = room;
        code = inflate(&stream, Z_NO_FLUSH);
        out->length += room - stream.avail_out;
        if (code == Z_STREAM_END && gzip_recognises((const char *)stream.next_in, stream.avail_in))
            code = inflateReset(&stream); /* files that were joined */
    }
    (void)inflateEnd(&stream);
    if (code == Z_MEM_ERROR)
        return OUT_OF_MEMORY(why);
    if (out->length > limit_bytes)
        return BAD_INPUT(why, "unpacks to more than the limit of %zu MiB", limit_bytes >> 20);
    return code == Z_STREAM_END
               ? STATUS_OK
               : BAD_INPUT(why, "is a gzip file that is %s", code == Z_BUF_ERROR ? "cut short" : "damaged");
}

status gzip_unpack(const char *bytes, size_t length, size_t limit_bytes, arena *memory, byte_run *unpacked,
                   message *why)
{
    *unpacked = (byte_run){0};
    TRY(inflate_all(bytes, length, limit_bytes, unpacked, why));
    unpacked->bytes = arena_take(memory, unpacked->length + 1, 1);
    TRY(unpacked->bytes ? inflate_all(bytes, length, unpacked->length, unpacked, why) : OUT_OF_MEMORY(why));
    unpacked->bytes[unpacked->length] = '\0';
    return STATUS_OK;
}

status gzip_pack(const char *bytes, size_t length, arena *memory, byte_run *packed, message *why)
{
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)length};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return OUT_OF_MEMORY(why);
    stream.avail_out = (uInt)deflateBound(&stream, length);
    packed->bytes =
        arena_take(memory, (size_t)stream.avail_out + 1, 1); /* pages that stay untouched cost nothing */
    stream.next_out = (Bytef *)packed->bytes;
    const bool is_whole = packed->bytes && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    packed->length = stream.total_out;
    (void)deflateEnd(&stream);
    return is_whole ? STATUS_OK : OUT_OF_MEMORY(why);
}
