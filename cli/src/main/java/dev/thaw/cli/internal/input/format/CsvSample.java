package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.ValueOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;

/** The first records of a CSV file, as one dialect divides them. */
record CsvSample(CsvDialect dialect, List<Line> lines) {
  private static final int CHARS = 1 << 17;
  private static final int RECORDS = 30;

  record Line(long number, List<String> fields) {
    long filled() {
      return fields.stream().filter(field -> !field.isBlank()).count();
    }
  }

  /** Takes a sample for each dialect that the options allow, and resets the reader. */
  static List<CsvSample> of(ListedFile file, BufferedReader text, ValueOptions options)
      throws IOException {
    char[] buffer = new char[(int) Math.min(CHARS, file.size() * 100)];
    text.mark(buffer.length + 1);
    String start = new String(buffer, 0, IOUtils.read(text, buffer));
    text.reset();
    List<CsvSample> samples = new ArrayList<>();
    for (CsvDialect dialect : CsvDialect.candidates(options)) {
      samples.add(of(dialect, start));
    }
    return samples;
  }

  private static CsvSample of(CsvDialect dialect, String text) throws IOException {
    List<Line> lines = new ArrayList<>();
    try (CsvDialect.Records records = dialect.read(new StringReader(text))) {
      List<String> fields;
      while (lines.size() < RECORDS && (fields = records.next()) != null) {
        lines.add(new Line(records.line(), fields));
      }
    } catch (JsonProcessingException e) {
      // The dialect is wrong, or the sample ends inside quotes. A real error shows up later.
    }
    return new CsvSample(dialect, lines);
  }

  /** The index of the first record that is not empty, or -1. */
  int first() {
    return IntStream.range(0, lines.size())
        .filter(i -> lines.get(i).filled() > 0)
        .findFirst()
        .orElse(-1);
  }

  int width() {
    return first() < 0 ? 0 : lines.get(first()).fields().size();
  }
}
