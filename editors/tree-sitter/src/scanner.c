// Decides whether a line break ends an entry, which depends on the first word of the next line.

#include <string.h>

#include "tree_sitter/parser.h"

// `SAME_LINE` is never made. It is valid where a line must not end, and a `LINE_END` there is a fault of that line.
enum TokenType { LINE_END, SAME_LINE };

static const char *const CONTINUING[] = {"and", "else", "for", "on", "or", "until"};

static bool is_space(int32_t c) { return c == ' ' || c == '\t'; }

static bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }

static bool is_word_character(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c > 0x7f;
}

static void pass_blank_lines(TSLexer *lexer) {
  bool in_comment = false;
  while (!lexer->eof(lexer)) {
    int32_t c = lexer->lookahead;
    in_comment = (in_comment || c == '#') && !is_line_break(c);
    if (!in_comment && !is_space(c) && !is_line_break(c)) return;
    lexer->advance(lexer, false);
  }
}

static bool is_at_continuing_word(TSLexer *lexer) {
  char word[sizeof "until"] = {0};
  for (size_t length = 0; is_word_character(lexer->lookahead); length++) {
    if (length == sizeof word - 1 || lexer->lookahead > 0x7f) return false;
    word[length] = (char)lexer->lookahead;
    lexer->advance(lexer, false);
  }
  for (size_t i = 0; i < sizeof CONTINUING / sizeof *CONTINUING; i++) {
    if (strcmp(word, CONTINUING[i]) == 0) return true;
  }
  return false;
}

bool tree_sitter_pol_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid_symbols) {
  (void)payload;
  if (!valid_symbols[LINE_END] && !valid_symbols[SAME_LINE]) return false;
  while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
  lexer->result_symbol = LINE_END;
  if (lexer->eof(lexer) || lexer->lookahead == '}') return valid_symbols[LINE_END];
  if (!is_line_break(lexer->lookahead)) return false;
  lexer->advance(lexer, false);
  lexer->mark_end(lexer);
  pass_blank_lines(lexer);
  return !is_at_continuing_word(lexer);
}

// The scanner has no state.

void *tree_sitter_pol_external_scanner_create(void) { return NULL; }

void tree_sitter_pol_external_scanner_destroy(void *payload) { (void)payload; }

unsigned tree_sitter_pol_external_scanner_serialize(void *payload, char *buffer) {
  (void)payload, (void)buffer;
  return 0;
}

void tree_sitter_pol_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
  (void)payload, (void)buffer, (void)length;
}
