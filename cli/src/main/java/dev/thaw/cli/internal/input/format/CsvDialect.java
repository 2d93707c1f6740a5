package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.thaw.cli.internal.input.value.ValueOptions;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** How the text of a CSV file is split into records and fields. */
record CsvDialect(ValueOptions options, char delimiter, boolean trimsSpaces) {
  static final String DELIMITER = "field-delimiter";
  static final String QUOTE = "quote-character";
  static final String NO_QUOTE = "disable-quote-character";
  static final String ESCAPE = "escape-character";
  static final String COMMENTS = "allow-comments";
  static final String TRIM = "trim-spaces";

  private static final CsvFactory CSV =
      CsvFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  /** Reads records as lists of unconverted fields. */
  static final class Records implements FileRowReader.Records {
    private final CsvParser parser;
    private long line = 1;

    private Records(CsvParser parser) {
      this.parser = parser;
    }

    /** Null at the end. */
    @Nullable List<String> next() throws IOException {
      if (parser.nextToken() == null) {
        return null;
      }
      line = parser.currentLocation().getLineNr();
      List<String> fields = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        fields.add(parser.getText());
      }
      return fields;
    }

    @Override
    public long line() {
      return line;
    }

    @Override
    public void close() throws IOException {
      parser.close();
    }
  }

  /** The dialects that the options allow, the most common first. */
  static List<CsvDialect> candidates(ValueOptions options) {
    Character declared = character(options, DELIMITER);
    return (declared == null ? List.of(',', ';', '\t', '|') : List.of(declared))
        .stream().map(each -> new CsvDialect(options, each, options.flag(TRIM))).toList();
  }

  Records read(Reader text) throws IOException {
    CsvSchema.Builder schema =
        CsvSchema.builder().setColumnSeparator(delimiter).setAllowComments(options.flag(COMMENTS));
    Character quote = character(options, QUOTE);
    if (options.flag(NO_QUOTE)) {
      schema.disableQuoteChar();
    } else if (quote != null) {
      schema.setQuoteChar(quote);
    }
    Character escape = character(options, ESCAPE);
    if (escape != null) {
      schema.setEscapeChar(escape);
    }
    CsvParser parser =
        (trimsSpaces ? CSV.rebuild().enable(CsvParser.Feature.TRIM_SPACES).build() : CSV)
            .createParser(text);
    parser.setSchema(schema.build());
    return new Records(parser);
  }

  /** An option of one character, which may be an escape such as \t. Null if it is not given. */
  static @Nullable Character character(ValueOptions options, String option) {
    String given = options.get(option);
    if (given == null) {
      return null;
    }
    String value = given.length() == 1 ? given : StringEscapeUtils.unescapeJava(given);
    if (value.length() != 1) {
      throw options.options().invalid(options.key(option), "one character");
    }
    return value.charAt(0);
  }
}
