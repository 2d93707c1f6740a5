package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.internal.base.option.Option;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** How the text of a CSV file is split into records and fields. */
record CsvDialect(ValueOptions options, char delimiter, boolean trimsSpaces) {
  static final Option<Character> DELIMITER = character("field-delimiter");
  static final Option<Character> QUOTE = character("quote-character");
  static final Option<Boolean> NO_QUOTE = Option.flag("disable-quote-character");
  static final Option<Character> ESCAPE = character("escape-character");
  static final Option<Boolean> COMMENTS = Option.flag("allow-comments");
  static final Option<Boolean> TRIM = Option.flag("trim-spaces");

  /** Tells whether a field was in quotes, which Jackson's own parser keeps to itself. */
  private static final class QuoteAwareParser extends CsvParser {
    QuoteAwareParser(IOContext context, int features, int csvFeatures, Reader text) {
      super(context, features, csvFeatures, null, text);
    }

    boolean wasQuoted() {
      return _reader.isCurrentTokenQuoted();
    }
  }

  private static final class Factory extends CsvFactory {
    private static final long serialVersionUID = 1L;

    Factory(boolean trimsSpaces) {
      super(
          CsvFactory.builder()
              .configure(CsvParser.Feature.TRIM_SPACES, trimsSpaces)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build()));
    }

    @Override
    protected CsvParser _createParser(Reader text, IOContext context) {
      return new QuoteAwareParser(context, _parserFeatures, _csvParserFeatures, text);
    }
  }

  /** Reads records as lists of unconverted fields. */
  static final class Records implements FileRowReader.Records {
    private final QuoteAwareParser parser;
    private final BitSet quoted = new BitSet();
    private long line = 1;

    private Records(QuoteAwareParser parser) {
      this.parser = parser;
    }

    /** Null at the end. */
    @Nullable List<String> next() throws IOException {
      if (parser.nextToken() == null) {
        return null;
      }
      line = parser.currentLocation().getLineNr();
      List<String> fields = new ArrayList<>();
      quoted.clear();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        quoted.set(fields.size(), parser.wasQuoted());
        fields.add(parser.getText());
      }
      return fields;
    }

    /** Which fields of the last record were in quotes. */
    BitSet quoted() {
      return quoted;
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
    Character declared = options.find(DELIMITER);
    return (declared == null ? List.of(',', ';', '\t', '|') : List.of(declared))
        .stream().map(each -> new CsvDialect(options, each, options.flag(TRIM))).toList();
  }

  /** Rows are assumed to have a space after each delimiter if their header has. */
  CsvDialect after(CsvHeader header) {
    return header.isSpaced() && options.find(TRIM) == null
        ? new CsvDialect(options, delimiter, true)
        : this;
  }

  Records read(Reader text) throws IOException {
    CsvSchema.Builder schema =
        CsvSchema.builder().setColumnSeparator(delimiter).setAllowComments(options.flag(COMMENTS));
    Character quote = options.find(QUOTE);
    if (options.flag(NO_QUOTE)) {
      schema.disableQuoteChar();
    } else if (quote != null) {
      schema.setQuoteChar(quote);
    }
    Character escape = options.find(ESCAPE);
    if (escape != null) {
      schema.setEscapeChar(escape);
    }
    QuoteAwareParser parser = (QuoteAwareParser) new Factory(trimsSpaces).createParser(text);
    parser.setSchema(schema.build());
    return new Records(parser);
  }

  /** An option of one character, which may be an escape such as \t. */
  private static Option<Character> character(String key) {
    return Option.text(key)
        .map(text -> text.length() == 1 ? text : StringEscapeUtils.unescapeJava(text))
        .where(text -> text.length() == 1, "one character")
        .map(text -> text.charAt(0));
  }
}
