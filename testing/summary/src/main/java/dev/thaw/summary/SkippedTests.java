package dev.thaw.summary;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Prints the tests that a build skipped, grouped by what it takes to run them. */
public final class SkippedTests {
  private static final String LONG = "These take long. Add -Dthaw.long=true to run them.";
  private static final String OTHER =
      "These do not apply to this system, Flink version or kind of build.";

  private SkippedTests() {}

  /** Takes the checkout's folder, and the time when the build started. */
  public static void main(String[] args) throws IOException {
    summary(Path.of(args[0]), Instant.parse(args[1])).forEach(System.out::println);
  }

  static List<String> summary(Path checkout, Instant started) throws IOException {
    Map<String, Set<String>> classesByReason = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Path report : reports(checkout)) {
      if (Files.getLastModifiedTime(report).toInstant().isBefore(started)) {
        continue;
      }
      NodeList skips = parse(report).getElementsByTagName("skipped");
      for (int i = 0; i < skips.getLength(); i++) {
        Element skip = (Element) skips.item(i);
        String name = ((Element) skip.getParentNode()).getAttribute("classname");
        classesByReason
            .computeIfAbsent(reason(skip), reason -> new TreeSet<>())
            .add(name.replaceAll("^([a-z0-9]+\\.)+|\\(.*", ""));
      }
    }
    if (classesByReason.isEmpty()) {
      return List.of("No test was skipped.");
    }
    List<String> lines = new ArrayList<>(List.of("Some tests were skipped."));
    classesByReason.forEach(
        (reason, classes) -> {
          lines.add("* " + reason);
          lines.add("    in " + String.join(", ", classes));
        });
    return lines;
  }

  /**
   * An assumption that fails leaves its message in a stack trace, and an annotation leaves none.
   */
  private static String reason(Element skip) {
    String text = skip.getAttribute("message") + "\n" + skip.getTextContent();
    return text.lines()
        .filter(line -> line.contains(" not found"))
        .findFirst()
        .map(line -> line.replaceFirst(".*Assumption failed: ", ""))
        .orElse(text.contains("[thaw.long]") ? LONG : OTHER);
  }

  private static List<Path> reports(Path checkout) throws IOException {
    PathMatcher report =
        checkout.getFileSystem().getPathMatcher("glob:**/target/*-reports/TEST-*.xml");
    // Deep enough for a module in plugins/ or testing/.
    try (Stream<Path> files = Files.walk(checkout, 5)) {
      return files.filter(report::matches).toList();
    }
  }

  private static Element parse(Path report) throws IOException {
    try {
      return DocumentBuilderFactory.newInstance()
          .newDocumentBuilder()
          .parse(report.toFile())
          .getDocumentElement();
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException("Cannot read the test report " + report, e);
    }
  }
}
