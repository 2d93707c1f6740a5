package dev.thaw.cli.internal.shell;

import dev.thaw.cli.internal.output.Text;
import dev.thaw.cli.internal.rewrite.Rewriter;
import dev.thaw.cli.internal.sql.SessionNames;
import dev.thaw.cli.internal.sql.Settings;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.CompletionMatcherImpl;
import org.slf4j.LoggerFactory;

/** Offers keywords, and the session's databases, tables, columns, procedures and settings. */
record Completion(Supplier<SessionNames> session) implements Completer {
  private static final Set<String> BEFORE_TABLE =
      Set.of("FROM", "JOIN", "INTO", "OVERWRITE", "UPDATE", "TABLE", "DESCRIBE", "DESC", "USING");
  private static final List<String> KEYWORDS =
      List.of(
          """
          ADD AFTER ALTER AND ARRAY AS BETWEEN BIGINT BOOLEAN BRANCH BUCKETS BY BYTES CALL CASE CAST
          CATALOG CATALOGS CLEAR COLUMN COMMENT COUNT CREATE DATABASE DATABASES DATE DECIMAL DELETE
          DESC DESCRIBE DISTINCT DISTRIBUTED DOUBLE DROP ELSE END ENFORCED EXISTS EXIT EXPLAIN FIELD
          FIRST FLOAT FOR FROM FULL GROUP HAVING HELP INSERT INT INTERVAL INTO JOIN KEY LEFT LIKE LIMIT
          MATCHED MERGE MODIFY NOT NULL OPTIONS ORDER OVERWRITE PARTITION PARTITIONED PRIMARY
          PROCEDURES RENAME REPLACE RESET RETAIN SELECT SET SHOW STREAM STRING SYSTEM_TIME
          SYSTEM_VERSION TABLE TABLES TAG TEMPORARY THEN TIMESTAMP TIMESTAMP_LTZ TRUNCATE UNION UPDATE
          USE USING VALUES VIEW WATERMARK WHEN WHERE WITH\
          """
              .split("\\s"));

  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    String before = line.line().substring(0, line.cursor() - line.word().length());
    try {
      candidates.addAll(candidates(before, line.word(), line.line().substring(line.cursor())));
    } catch (RuntimeException e) {
      // There is nothing to offer inside a string. If the catalog failed, the next statement will
      // report that.
      LoggerFactory.getLogger(Completion.class).debug("No completion", e);
    }
  }

  private List<Candidate> candidates(String before, String word, String after) {
    Tokens tokens = new Tokens(before);
    String previous = tokens.upper(tokens.size() - 1);
    if (word.startsWith("'")) {
      return previous.matches("(RE)?SET")
          ? Settings.knownKeys().stream().map(key -> candidate("", "'" + key + "'", false)).toList()
          : List.of();
    }
    SessionNames names = session.get();
    String prefix = word.substring(0, word.lastIndexOf('.') + 1);
    List<String> path = prefix.isEmpty() ? List.of() : new Tokens(prefix).path("a name");
    String typed = word.substring(prefix.length());
    Offers offers = new Offers(names, prefix, typed, new ArrayList<>());
    if (previous.equals("CALL")) {
      offers.add(names.procedures(), "(");
    } else if (previous.equals("CATALOG")) {
      offers.add(names.catalogs(), "");
    } else if (previous.equals("USE") || previous.equals("DATABASE")) {
      offers.add(names.databases(path), "");
    } else if (BEFORE_TABLE.contains(previous)) {
      offers.add(names.tables(path), "");
      offers.add(names.databases(path), ".");
      if (!path.isEmpty()
          && names.tables(path.subList(0, path.size() - 1)).contains(path.get(path.size() - 1))) {
        offers.add(Rewriter.METADATA_TABLES, "");
      }
    } else {
      offers.add(names.columns(before + " " + after), "");
      boolean isLowerCase = !typed.equals(typed.toUpperCase(Locale.ROOT));
      if (prefix.isEmpty() && (!typed.isEmpty() || offers.found().isEmpty())) {
        for (String keyword : KEYWORDS) {
          String text = isLowerCase ? keyword.toLowerCase(Locale.ROOT) : keyword;
          offers.found().add(candidate("", text, true));
        }
      }
    }
    return offers.found();
  }

  private static Candidate candidate(String prefix, String text, boolean endsWord) {
    return new Candidate(prefix + text, text, null, null, null, null, endsWord);
  }

  /** Collects the names that start with the typed text, quoted where necessary. */
  private record Offers(SessionNames names, String prefix, String typed, List<Candidate> found) {
    void add(Collection<String> known, String suffix) {
      String start = typed.replace("`", "");
      for (String name : known) {
        if (name.regionMatches(true, 0, start, 0, start.length())
            && name.equals(Text.withoutControls(name))) {
          String spelled = typed.startsWith("`") ? Tokens.quotedName(name) : names.typed(name);
          found.add(candidate(prefix, spelled + suffix, suffix.isEmpty()));
        }
      }
    }
  }

  /** Lets {@code val} complete to {@code `value`}, in any letter case. */
  static final class UnquotedNameMatcher extends CompletionMatcherImpl {
    private String typed = "";

    @Override
    public void compile(
        Map<LineReader.Option, Boolean> options,
        boolean prefix,
        CompletingParsedLine line,
        boolean caseInsensitive,
        int errors,
        String originalGroupName) {
      reset(true);
      typed = unquoted(line.word());
      matchers.add(simpleMatcher(candidate -> unquoted(candidate).startsWith(typed)));
      exact = candidate -> false;
    }

    /** The prefix replaces the typed text, so it is offered only if it is longer. */
    @Override
    public String getCommonPrefix() {
      String common = super.getCommonPrefix();
      return unquoted(common).length() > typed.length() ? common : "";
    }

    private static String unquoted(String name) {
      return name.replace("`", "").toLowerCase(Locale.ROOT);
    }
  }
}
