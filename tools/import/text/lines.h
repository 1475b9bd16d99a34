/* Text a line at a time, whichever system wrote it, and complaints that name the line. */
#ifndef TOOLS_IMPORT_TEXT_LINES_H
#define TOOLS_IMPORT_TEXT_LINES_H

#include "tools/import/text/words.h"

#include <aabb/box.h>

/* Set `path`, `rest` and `takes_decimal_commas`, and zero the others. It lends from the text. */
typedef struct line_reader {
    const char *path;
    aabb_text rest;   /* what follows the current line and its ending */
    aabb_text line;   /* what is left of the current line, without trailing blanks */
    aabb_text ending; /* LF, CRLF or CR; empty if the text stops inside the line */
    size_t number;
    bool takes_decimal_commas;
} line_reader;

/* Moves on to the next line that is not blank. False at the end. */
bool lines_next(line_reader *in);
/* Moves on by one line, which may be blank. */
void lines_advance(line_reader *in);

/* As word_to_number, and with a decimal comma too if the reader takes those. */
bool lines_word_to_number(const line_reader *in, aabb_text word, double *value);
/* Takes three finite numbers from the current line. False after complaining. */
bool lines_take_position(line_reader *in, aabb_vec *position);

/* Complains of the current line, and returns false. */
__attribute__((format(printf, 2, 3))) bool lines_complain(const line_reader *in, const char *format,
                                                          ...);
/* The same for a word in place of a number, with the remedy that the word suggests. */
bool lines_refuse_number(const line_reader *in, const char *need, aabb_text word);

/* Without the zero bytes and the end-of-file character that some programs write after the text. */
aabb_text text_without_padding(aabb_text content);
/* Whether, but for padding, it has a control character that text does not. */
bool text_is_binary(aabb_text content);

#endif
