package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.common.internal.row.ExactTimes;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.ddl.AlterViewAsOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.TimeType;

/**
 * Flink 2.1 and 2.2 plan every TIME column as TIME(0). That is harmless while a job runs, but cuts
 * the milliseconds off a constant that the planner casts to a column's type, also one that it has
 * put in the place of a column because of {@code WHERE t = TIME '01:02:03.456'}. So this hides such
 * constants from the planner. Flink 2.3 cuts only a computed time that it types as TIME(0).
 */
public record TimeConstants(Object cluster, boolean cutsAll) {
  private static final Set<String> COMPUTED_FROM =
      Set.of("TimeString", "TimestampString", "NlsString");

  private static final Pattern FRACTION = Pattern.compile(":\\d+\\.0*[1-9]");
  private static final String SEPARATED = "SELECT * FROM (SELECT * FROM (";

  /** Returns its argument, but only when the job runs. Compiled plans name this class. */
  public static final class Unfolded extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Object eval(Object time) {
      return time;
    }

    @Override
    public boolean supportsConstantFolding() {
      return false;
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return TypeInference.newBuilder().outputTypeStrategy(TypeStrategies.argument(0)).build();
    }
  }

  /**
   * Flink merges a sink's casts into a query's last projection before it optimizes. So this adds a
   * projection that changes nothing, to keep the casts away from the constants until {@link #hide}
   * has run. A view gets one in its text, since Flink casts to its columns too. An UPDATE cannot
   * take one, so its constants are hidden at once.
   */
  static void separateFromCasts(Object operation) {
    CatalogView view =
        operation instanceof CreateViewOperation create
            ? create.getCatalogView()
            : operation instanceof AlterViewAsOperation alter ? alter.getNewView() : null;
    if (view instanceof ResolvedCatalogView resolved && mayBeCut(resolved)) {
      String separated = SEPARATED + view.getExpandedQuery() + "))";
      Reflection.write(resolved.getOrigin(), "expandedQuery", separated);
    } else if (operation instanceof QueryOperation
        && operation.getClass().getName().startsWith(Planner.PACKAGE)) {
      Object root = call(operation, "getCalciteTree");
      if (RelNodes.is(root, "rel.core.Project")
          && cutsConstants(root)
          && RelNodes.list(root, "getProjects").stream().anyMatch(TimeConstants::isConstantTime)) {
        Object same =
            call(
                call(call(root, "getCluster"), "getRexBuilder"),
                "identityProjects",
                call(root, "getRowType"));
        Reflection.write(operation, "calciteTree", RelNodes.project(root, root, same));
      }
    } else if (operation instanceof SinkModifyOperation update
        && update.isUpdate()
        && MisplacedHints.isThawTable(update.getContextResolvedTable())) {
      Object root = call(update.getChild(), "getCalciteTree");
      var constants = new TimeConstants(call(root, "getCluster"), cutsConstants(root));
      call(root, "replaceInput", 0, constants.inProject(call(root, "getInput")));
    }
  }

  private static boolean mayBeCut(ResolvedCatalogView view) {
    return ExactTimes.occurIn(view.getResolvedSchema().toSourceRowDataType().getLogicalType())
        && MisplacedHints.textOf(view)
            .filter(text -> !text.startsWith(SEPARATED) && FRACTION.matcher(text).find())
            .isPresent();
  }

  /** Refuses to write times from a view that {@link #separateFromCasts} has not seen. */
  static void checkViews(ModifyOperation write, Supplier<List<ContextResolvedTable>> named) {
    List<ContextResolvedTable> tables =
        mayCut(call(write.getChild(), "getCalciteTree")) ? named.get() : List.of();
    if (write instanceof SinkModifyOperation
        && tables.stream().noneMatch(MisplacedHints::isThawTable)) {
      return;
    }
    for (ContextResolvedTable table : tables) {
      if (table.getResolvedTable() instanceof ResolvedCatalogView view && mayBeCut(view)) {
        throw new UnsupportedFeatureException(
            "Flink may cut the fraction off a TIME constant in the view "
                + table.getIdentifier().asSummaryString()
                + ". Create that view again in this session, or use Flink 2.3.");
      }
    }
  }

  /** Whether a plan gives times, on a Flink that cuts them. */
  static boolean mayCut(Object root) {
    return call(call(root, "getRowType"), "getFullTypeString").toString().contains("TIME(")
        && cutsConstants(root);
  }

  /** Takes and returns the root of a logical plan. */
  static Object hide(Object root) {
    Object sink = RelNodes.sinkOf(root);
    return sink == null || sink instanceof DecimalCasts.Sink
        ? new TimeConstants(call(root, "getCluster"), cutsConstants(root)).inPlan(root)
        : root;
  }

  private static boolean cutsConstants(Object node) {
    Object types = call(call(node, "getCluster"), "getTypeFactory");
    return call(call(types, "createFieldTypeFromLogicalType", new TimeType(3)), "getPrecision")
        .equals(0);
  }

  private Object inPlan(Object given) {
    Object node = RelNodes.mapInputs(given, this::inPlan);
    if (RelNodes.is(node, "rel.core.Project")) {
      return inProject(node);
    }
    boolean isJoin = RelNodes.is(node, "rel.core.Join");
    if (!isJoin && !RelNodes.is(node, "rel.core.Filter")) {
      return node;
    }
    Object condition = call(node, "getCondition");
    Object hidden = inValue(condition, false);
    if (hidden.equals(condition)) {
      return node;
    }
    Object traits = call(node, "getTraitSet");
    return isJoin
        ? call(
            node,
            "copy",
            traits,
            hidden,
            call(node, "getLeft"),
            call(node, "getRight"),
            call(node, "getJoinType"),
            call(node, "isSemiJoinDone"))
        : call(node, "copy", traits, call(node, "getInput"), hidden);
  }

  private Object inProject(Object node) {
    List<?> values = RelNodes.list(node, "getProjects");
    List<Object> hidden = values.stream().map(value -> inValue(value, false)).toList();
    return hidden.equals(values) ? node : RelNodes.project(node, call(node, "getInput"), hidden);
  }

  /** The planner also cuts a time that it computes from constants, so those are hidden too. */
  private Object inValue(Object value, boolean inConstantTime) {
    if (inConstantTime
        ? COMPUTED_FROM.contains(literalClassOf(value))
        : cutsAll && hasFraction(value)) {
      return RelNodes.callOf(new Unfolded(), List.of(value), cluster);
    } else if (RelNodes.is(value, "rex.RexSubQuery")) {
      Object query = Reflection.read(value, "rel");
      Object hidden = inPlan(query);
      return hidden.equals(query) ? value : call(value, "clone", hidden);
    } else if (!RelNodes.is(value, "rex.RexCall") || RelNodes.is(value, "rex.RexOver")) {
      return value;
    }
    List<?> operands = RelNodes.list(value, "getOperands");
    boolean isCut = cutsAll || call(call(value, "getType"), "getPrecision").equals(0);
    boolean computesTime = inConstantTime || (isCut && isConstantTime(value));
    List<Object> hidden = operands.stream().map(operand -> inValue(operand, computesTime)).toList();
    return hidden.equals(operands) ? value : call(value, "clone", call(value, "getType"), hidden);
  }

  private static boolean isConstantTime(Object value) {
    return call(call(value, "getType"), "getSqlTypeName").toString().equals("TIME")
        && (Boolean) RelNodes.callStatic("rex.RexUtil", "isConstant", value);
  }

  private static boolean hasFraction(Object value) {
    return literalClassOf(value).equals("TimeString")
        && Reflection.read(value, "value").toString().contains(".");
  }

  /** The simple name of the class of a literal's value. Empty for NULL and other expressions. */
  private static String literalClassOf(Object value) {
    Object constant = RelNodes.is(value, "rex.RexLiteral") ? Reflection.read(value, "value") : null;
    return constant == null ? "" : constant.getClass().getSimpleName();
  }
}
