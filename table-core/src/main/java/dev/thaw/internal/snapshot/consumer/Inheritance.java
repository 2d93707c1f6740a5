package dev.thaw.internal.snapshot.consumer;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a lane took over when its read was divided among more lanes. The earlier lanes may have been
 * at different snapshots, or inside a step, whose rows they counted in an order of their own. So
 * the new lane reads on as they would have, and keeps the rows of its own slices. Once they are
 * level, it needs them no more.
 *
 * @param parts they cover the lane's slices, in order
 * @param untilSteps the lane keeps its parts at least this far
 */
public record Inheritance(List<Part> parts, long untilSteps) implements Serializable {
  /**
   * Some slices of an earlier lane.
   *
   * @param origin that lane, at the progress of these slices. It has no inheritance.
   * @param counts what lanes in between have emitted of the origin's step, after its own rows
   */
  public record Part(Lane origin, int firstSlice, int lastSlice, List<Count> counts)
      implements Serializable {
    /** How many rows of the origin's step it and the lanes since have emitted. */
    public long counted() {
      return origin.emitted() + counts.stream().mapToLong(Count::emitted).sum();
    }

    public boolean overlaps(int first, int last) {
      return firstSlice <= last && first <= lastSlice;
    }

    private Part within(int first, int last) {
      return new Part(origin, Math.max(first, firstSlice), Math.min(last, lastSlice), counts);
    }

    private Part at(Lane moved) {
      return new Part(moved, firstSlice, lastSlice, List.of());
    }

    private Part withoutStep() {
      return at(Lane.at(origin.layout(), origin.index(), origin.position(), origin.steps()));
    }

    private Part plus(long emitted, long queryHash) {
      List<Count> all = new ArrayList<>(counts);
      all.add(new Count(firstSlice, lastSlice, emitted));
      return new Part(
          origin.withEmitted(origin.emitted(), queryHash), firstSlice, lastSlice, List.copyOf(all));
    }

    /** The first step that this part's origin has not begun. */
    private long firstUnbegun() {
      return counted() > 0 ? origin.arrived().steps() : origin.steps();
    }
  }

  /** This many further rows of these slices have been emitted. */
  public record Count(int firstSlice, int lastSlice, long emitted) implements Serializable {}

  /**
   * Divides what is left of a read among more lanes. Returns null if it is a read of appends that
   * cannot be divided again until all its lanes have dropped their parts.
   */
  public static @Nullable List<Lane> divide(List<Lane> lanes, int laneCount) {
    LaneLayout layout = lanes.get(0).layout().withLaneCount(laneCount);
    List<Part> found = lanes.stream().flatMap(lane -> lane.parts().stream()).toList();
    // Appends are divided by file and not by slice, so all lanes must change over at one step.
    long until =
        layout.kind() == LaneLayout.Kind.APPENDS
            ? found.stream().mapToLong(Part::firstUnbegun).max().orElseThrow()
            : Long.MIN_VALUE;
    if (lanes.stream()
        .anyMatch(lane -> lane.inherited() != null && lane.inherited().untilSteps() != until)) {
      return null;
    }
    // Step `until` must be read by the new lanes. So an origin that is about to take it gives it
    // up,
    // unless all origins are level: then the new lanes have no parts, and take it at once.
    boolean level = found.stream().allMatch(part -> areLevel(part.origin(), found.get(0).origin()));
    List<Part> all =
        found.stream()
            .map(part -> !level && part.origin().steps() == until ? part.withoutStep() : part)
            .toList();
    return IntStream.range(0, laneCount)
        .mapToObj(
            index -> {
              int first = layout.firstSlice(index);
              int last = layout.lastSlice(index);
              List<Part> own =
                  all.stream()
                      .filter(part -> part.overlaps(first, last))
                      .map(part -> part.within(first, last))
                      .toList();
              return new Inheritance(own, until).toLane(layout, index);
            })
        .toList();
  }

  /** The part whose step is under way. There must be one. */
  public Part reading() {
    return parts.stream().filter(part -> part.origin().target() != null).findFirst().orElseThrow();
  }

  /** The parts, with the rows that their lane has emitted of the step under way counted in. */
  List<Part> partsAfter(long emitted, long queryHash) {
    return emitted == 0 ? parts : withReading(part -> part.plus(emitted, queryHash)).parts;
  }

  /** The part that is being read has arrived, or has got another step before its first row. */
  Inheritance movedTo(Lane origin) {
    return withReading(part -> part.at(origin));
  }

  private Inheritance withReading(UnaryOperator<Part> change) {
    Part reading = reading();
    return new Inheritance(
        parts.stream().map(part -> part.equals(reading) ? change.apply(part) : part).toList(),
        untilSteps);
  }

  /** Gives the slowest parts their next step. */
  Inheritance toward(Position next, int stride) {
    Lane slowest = slowest();
    return new Inheritance(
        parts.stream()
            .map(
                part ->
                    areLevel(part.origin(), slowest)
                        ? part.at(part.origin().toward(next, stride))
                        : part)
            .toList(),
        untilSteps);
  }

  /** The lane is where its slowest part is, and is bound for the target of the one being read. */
  Lane toLane(LaneLayout layout, int index) {
    Lane slowest = slowest();
    boolean done =
        slowest.steps() >= untilSteps
            && parts.stream()
                .allMatch(part -> part.counted() == 0 && areLevel(part.origin(), slowest));
    Lane moving =
        parts.stream().allMatch(part -> part.origin().target() == null)
            ? slowest
            : reading().origin();
    return new Lane(
        layout,
        index,
        slowest.position(),
        moving.target(),
        0,
        0,
        slowest.steps(),
        Math.toIntExact(moving.steps() + moving.stride() - slowest.steps()),
        done ? null : this);
  }

  private Lane slowest() {
    return parts.stream()
        .map(Part::origin)
        .min(Comparator.comparingLong(Lane::steps))
        .orElseThrow();
  }

  private static boolean areLevel(Lane one, Lane other) {
    return one.steps() == other.steps()
        && Objects.equals(one.position().snapshotId(), other.position().snapshotId())
        && Objects.equals(one.target(), other.target())
        && one.stride() == other.stride();
  }
}
