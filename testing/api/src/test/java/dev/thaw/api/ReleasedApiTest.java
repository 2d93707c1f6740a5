package dev.thaw.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** A program written for the last release must still compile and link. */
class ReleasedApiTest {
  private static final Path FOLDER = Path.of(System.getProperty("thaw.root"), "testing/api");

  @Test
  void theReleasedApiIsStillThere() throws IOException {
    if (Boolean.getBoolean("thaw.write-api")) {
      Files.write(FOLDER.resolve("released.txt"), JavaApi.current());
    }
    List<String> excluded = lines("excluded.txt");
    Set<String> released =
        lines("released.txt").stream()
            .filter(line -> excluded.stream().noneMatch(line::contains))
            .collect(Collectors.toSet());

    assertThat(released).isNotEmpty();
    assertThat(JavaApi.breaks(released, JavaApi.current()))
        .as("Changes that break users of the released API. See testing/api/README.md")
        .isEmpty();
  }

  @Test
  void eachKindOfBreakIsFound() {
    assertThat(JavaApi.breaks(api(Before.class), api(After.class)))
        .containsExactlyInAnyOrder(
            "Added: C: subclasses must implement void added()",
            "Removed or changed: C: is a java.io.Serializable",
            "Removed or changed: C: super(int)",
            "Removed or changed: C: static final int LIMIT = 1",
            "Removed or changed: C: overridable void removed()",
            "Removed or changed: C: overridable void madeFinal()",
            "Removed or changed: C: overridable void madeStatic()",
            "Removed or changed: C: overridable void mayThrow()",
            "Removed or changed: C: overridable protected void hidden()",
            "Removed or changed: C: overridable java.util.List<java.lang.Long> retyped()");
  }

  public abstract static class Before implements Serializable {
    public static final int LIMIT = 1;

    public Before(int size) {}

    public abstract void movedUpAndImplemented();

    public void removed() {}

    public void madeFinal() {}

    public void madeStatic() {}

    public void mayThrow() {}

    protected void hidden() {}

    public abstract List<Long> retyped();
  }

  public static class Parent {
    public void movedUpAndImplemented() {}
  }

  public abstract static class After extends Parent {
    public static final int LIMIT = 2;

    public After(long size) {}

    public abstract void added();

    public void addedWithABody() {}

    public final void madeFinal() {}

    public static void madeStatic() {}

    public void mayThrow() throws IOException {}

    void hidden() {}

    public List<Integer> retyped() {
      return List.of();
    }
  }

  private static Set<String> api(Class<?> type) {
    return JavaApi.facts(type).map(fact -> "C: " + fact).collect(Collectors.toSet());
  }

  private static List<String> lines(String file) throws IOException {
    return Files.readAllLines(FOLDER.resolve(file)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .toList();
  }
}
