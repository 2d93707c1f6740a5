# Read by the scripts in this folder, once they have set $root.
target=$root/testing/benchmarks/target
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
class_path="$target/classes:$target/lib/*"

# Builds the module. Any arguments go to Maven.
build() {
  mkdir -p "$target"
  echo "Building (log: $target/build.log)"
  if ! (cd "$root" && mvn -B -Dquick -DskipTests "$@" -pl testing/benchmarks -am package) >"$target/build.log" 2>&1; then
    tail -n 25 "$target/build.log" >&2
    exit 1
  fi
}
