/* Reads the kinds of value that have no parts of a described type. Private to proto/json. Each
 * fails as in decoder.h. */
#ifndef PROTO_JSON_SCALARS_H
#define PROTO_JSON_SCALARS_H

#include "proto/json/decoder.h"

value_decoder decode_boolean, decode_number, decode_integer, decode_bits, decode_text, decode_id;
value_decoder decode_revision, decode_true;
/* Words are matched as the names of members are. */
value_decoder decode_word, decode_word_set;
/* A vector and a matrix, as arrays. */
value_decoder decode_triple, decode_elements;
/* A string, for a type that has `read_text`. */
value_decoder decode_text_form;

#endif
