package dev.thaw.api;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Describes classes as lines of text, each {@code "<class>: <fact>"}. A line is something that a
 * user's program may rely on, so a compatible change only adds lines. The exception is a line with
 * {@link #REQUIRED}, which must not be added to an existing class.
 */
final class JavaApi {
  private static final String REQUIRED = "subclasses must implement ";
  private static final Pattern NOT_API = Pattern.compile(".*/dev/thaw/(api|(.*/)?internal)/.*");
  private static final Set<String> OF_OBJECT = Set.of("equals", "hashCode", "toString");

  private JavaApi() {}

  /** The API on the class path: all that is visible outside the {@code internal} packages. */
  static SortedSet<String> current() {
    // Only the names of the classes are needed.
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(file -> !file.matches(NOT_API)).importPackages("dev.thaw").stream()
            .map(JavaClass::reflect)
            .filter(JavaApi::isVisible)
            .flatMap(type -> facts(type).map(fact -> type.getName() + ": " + fact))
            .filter(line -> !line.contains(".internal.") || isRequirement(line))
            .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The differences that would break a program written for {@code released}. */
  static List<String> breaks(Set<String> released, Set<String> current) {
    Set<String> classes = released.stream().map(JavaApi::classOf).collect(Collectors.toSet());
    return Stream.concat(
            released.stream()
                .filter(line -> !isRequirement(line) && !current.contains(line))
                .map(line -> "Removed or changed: " + line),
            current.stream()
                .filter(line -> isRequirement(line) && !released.contains(line))
                .filter(line -> classes.contains(classOf(line)))
                .map(line -> "Added: " + line))
        .sorted()
        .toList();
  }

  static Stream<String> facts(Class<?> type) {
    List<String> facts = new ArrayList<>();
    // The type parameters, with their bounds, follow the name.
    facts.add(
        (type.isInterface() ? "interface" : "class")
            + type.toGenericString().replaceFirst("^[^<]*", ""));
    supertypes(type).forEach(parent -> facts.add("is a " + parent.getTypeName()));
    List<Executable> constructors =
        Stream.<Executable>of(type.getDeclaredConstructors())
            .filter(member -> isVisible(member.getModifiers()))
            .toList();
    boolean open =
        !Modifier.isFinal(type.getModifiers())
            && !type.isSealed()
            && (type.isInterface() || !constructors.isEmpty());
    if (open) {
      facts.add("can be extended");
    }
    String call = Modifier.isAbstract(type.getModifiers()) ? "super" : "new";
    for (Executable constructor : constructors) {
      facts.add(signature(constructor).replace(type.getName() + "(", call + "("));
    }
    for (Field field : members(type, open, Class::getFields, Class::getDeclaredFields)) {
      facts.add(signature(field) + value(field));
    }
    for (Method method : members(type, open, Class::getMethods, Class::getDeclaredMethods)) {
      int modifiers = method.getModifiers();
      if (open && Modifier.isAbstract(modifiers)) {
        facts.add(REQUIRED + signature(method));
      }
      if (method.getDeclaringClass().getName().startsWith("dev.thaw.")
          && !OF_OBJECT.contains(method.getName())) {
        boolean overridable = open && (modifiers & (Modifier.FINAL | Modifier.STATIC)) == 0;
        facts.add((overridable ? "overridable " : "") + signature(method));
      }
    }
    return facts.stream();
  }

  /** Public members, inherited ones too, and the protected ones if users can extend the class. */
  private static <M extends Member> List<M> members(
      Class<?> type,
      boolean open,
      Function<Class<?>, M[]> allPublic,
      Function<Class<?>, M[]> declared) {
    Stream<M> inherited =
        Stream.<Class<?>>iterate(
                type,
                at -> at != null && at.getName().startsWith("dev.thaw."),
                Class::getSuperclass)
            .flatMap(at -> Stream.of(declared.apply(at)))
            .filter(member -> open && Modifier.isProtected(member.getModifiers()));
    return Stream.concat(Stream.of(allPublic.apply(type)), inherited).toList();
  }

  private static Stream<Type> supertypes(Class<?> type) {
    return Stream.concat(
            Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
        .filter(parent -> parent != Object.class)
        .flatMap(
            parent -> {
              Class<?> raw =
                  (Class<?>) (parent instanceof ParameterizedType of ? of.getRawType() : parent);
              return Stream.concat(
                  Stream.of(parent).filter(any -> isVisible(raw)), supertypes(raw));
            });
  }

  /** Leaves out the declaring class, and the modifiers that make no difference to a caller. */
  private static String signature(Member member) {
    String declared =
        member instanceof Field field
            ? field.toGenericString()
            : ((Executable) member).toGenericString().replace("final ", "");
    return declared
        .replace(member.getDeclaringClass().getName() + "." + member.getName(), member.getName())
        .replaceAll("\\b(public|abstract|default|synchronized|native) ", "");
  }

  /** The compiler copies a constant's value into the programs that use it. */
  private static String value(Field field) {
    try {
      boolean simple = field.getType().isPrimitive() || field.getType() == String.class;
      return simple && Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()
          ? " = " + field.get(null)
          : "";
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isVisible(Class<?> type) {
    return isVisible(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static boolean isRequirement(String line) {
    return line.contains(": " + REQUIRED);
  }

  private static String classOf(String line) {
    return line.substring(0, line.indexOf(':'));
  }
}
