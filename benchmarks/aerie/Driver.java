import gov.nasa.jpl.aerie.merlin.driver.ActivityDirective;
import gov.nasa.jpl.aerie.merlin.driver.ActivityDirectiveId;
import gov.nasa.jpl.aerie.merlin.driver.DirectiveTypeRegistry;
import gov.nasa.jpl.aerie.merlin.driver.MissionModelBuilder;
import gov.nasa.jpl.aerie.merlin.driver.SimulationDriver;
import gov.nasa.jpl.aerie.merlin.driver.SimulationResults;
import gov.nasa.jpl.aerie.merlin.protocol.driver.Querier;
import gov.nasa.jpl.aerie.merlin.protocol.driver.Scheduler;
import gov.nasa.jpl.aerie.merlin.protocol.driver.Topic;
import gov.nasa.jpl.aerie.merlin.protocol.model.CellType;
import gov.nasa.jpl.aerie.merlin.protocol.model.DirectiveType;
import gov.nasa.jpl.aerie.merlin.protocol.model.EffectTrait;
import gov.nasa.jpl.aerie.merlin.protocol.model.InputType;
import gov.nasa.jpl.aerie.merlin.protocol.model.OutputType;
import gov.nasa.jpl.aerie.merlin.protocol.model.Resource;
import gov.nasa.jpl.aerie.merlin.protocol.model.Task;
import gov.nasa.jpl.aerie.merlin.protocol.model.TaskFactory;
import gov.nasa.jpl.aerie.merlin.protocol.types.Duration;
import gov.nasa.jpl.aerie.merlin.protocol.types.InSpan;
import gov.nasa.jpl.aerie.merlin.protocol.types.SerializedValue;
import gov.nasa.jpl.aerie.merlin.protocol.types.TaskStatus;
import gov.nasa.jpl.aerie.merlin.protocol.types.Unit;
import gov.nasa.jpl.aerie.merlin.protocol.types.ValueSchema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * Runs the activities of missions/src/counters.rs on Aerie's engine, as state machines, which is
 * Aerie at its fastest. Given a work and a scale, it prints the best time of three runs in seconds,
 * how many units the counters changed by, and the sum of the times of those changes.
 */
public final class Driver {
  private static final Duration HORIZON = Duration.of(3000 * 24, Duration.HOURS);

  private final MissionModelBuilder builder = new MissionModelBuilder();
  private final List<Topic<Long>> counters = new ArrayList<>();
  private final Map<String, Activity> types = new HashMap<>();

  private static <T> OutputType<T> output(ValueSchema schema, Function<T, SerializedValue> write) {
    return new OutputType<>() {
      public ValueSchema getSchema() { return schema; }
      public SerializedValue serialize(T value) { return write.apply(value); }
    };
  }

  private static final class Sum implements CellType<Long, long[]>, EffectTrait<Long> {
    public EffectTrait<Long> getEffectType() { return this; }
    public long[] duplicate(long[] state) { return state.clone(); }
    public void apply(long[] state, Long effect) { state[0] += effect; }
    public Long empty() { return 0L; }
    public Long sequentially(Long earlier, Long later) { return earlier + later; }
    public Long concurrently(Long one, Long other) { return one + other; }
  }

  /** An activity type with one integer parameter. It publishes what generated mappers do. */
  private final class Activity implements DirectiveType<Driver, Long, Unit>, InputType<Long> {
    private final Topic<Long> started = new Topic<>();
    private final Topic<Unit> returned = new Topic<>();
    private final LongFunction<Task<Unit>> body;

    Activity(String name, LongFunction<Task<Unit>> body) {
      this.body = body;
      final var schema = ValueSchema.ofStruct(Map.of("n", ValueSchema.INT));
      builder.topic("ActivityType.Input." + name, started, output(schema, n -> SerializedValue.of(getArguments(n))));
      builder.topic("ActivityType.Output." + name, returned, getOutputType());
      types.put(name, this);
    }

    TaskStatus<Unit> end(Scheduler scheduler) {
      scheduler.emit(Unit.UNIT, returned);
      return TaskStatus.completed(Unit.UNIT);
    }

    public InputType<Long> getInputType() { return this; }
    public OutputType<Unit> getOutputType() {
      return output(ValueSchema.ofStruct(Map.of()), unit -> SerializedValue.of(Map.of()));
    }
    public TaskFactory<Unit> getTaskFactory(Driver model, Long n) {
      return executor -> scheduler -> {
        scheduler.emit(n, started);
        return body.apply(n).step(scheduler);
      };
    }
    public List<Parameter> getParameters() { return List.of(new Parameter("n", ValueSchema.INT)); }
    public List<String> getRequiredParameters() { return List.of("n"); }
    public Long instantiate(Map<String, SerializedValue> arguments) { return arguments.get("n").asInt().orElseThrow(); }
    public Map<String, SerializedValue> getArguments(Long n) { return Map.of("n", SerializedValue.of(n)); }
    public List<ValidationNotice> getValidationFailures(Long n) { return List.of(); }
  }

  private Driver(int steps) {
    for (int n = 0; n < 5; n++) {
      final var topic = new Topic<Long>();
      final var cell = builder.allocate(new long[1], new Sum(), effect -> effect, topic);
      counters.add(topic);
      builder.resource(String.valueOf(n), new Resource<Long>() {
        public String getType() { return "discrete"; }
        public OutputType<Long> getOutputType() { return output(ValueSchema.INT, SerializedValue::of); }
        public Long getDynamics(Querier querier) { return querier.getState(cell)[0]; }
      });
    }
    new Activity("ticks", seed -> tick(seed, steps));
    new Activity("burst", unused -> burst(50));
    new Activity("plan", this::job);
    new Activity("part", size -> first -> TaskStatus.delayed(Duration.of(size, Duration.SECONDS), scheduler -> {
      scheduler.emit(1L, counters.get(1));
      return types.get("part").end(scheduler);
    }));
  }

  private Task<Unit> tick(long state, int left) {
    return scheduler -> {
      scheduler.emit(1L, counters.get(0));
      if (left == 1) return types.get("ticks").end(scheduler);
      final long next = state * 6364136223846793005L + 1442695040888963407L;
      return TaskStatus.delayed(Duration.of((next >>> 33) % 1_000_000_000 + 1, Duration.MICROSECONDS), tick(next, left - 1));
    };
  }

  private Task<Unit> burst(int left) {
    return scheduler -> {
      if (left == 0) return types.get("burst").end(scheduler);
      for (final var counter : counters) scheduler.emit(1L, counter);
      return TaskStatus.delayed(Duration.SECOND, burst(left - 1));
    };
  }

  private Task<Unit> job(long size) {
    return scheduler -> {
      scheduler.emit(size, counters.get(0));
      scheduler.spawn(InSpan.Fresh, types.get("part").getTaskFactory(this, size));
      return TaskStatus.calling(InSpan.Fresh, types.get("part").getTaskFactory(this, 2 * size), later -> {
        later.emit(-size, counters.get(0));
        return types.get("plan").end(later);
      });
    };
  }

  private static Map<ActivityDirectiveId, ActivityDirective> plan(String work, int scale) {
    final var plan = new HashMap<ActivityDirectiveId, ActivityDirective>();
    for (long n = 0; n < (work.equals("ticks") ? 100 : scale); n++) {
      final long start = switch (work) { case "ticks" -> 0; case "burst" -> 1_000_000; default -> n * 60_000_001; };
      final var arguments = Map.of("n", SerializedValue.of(work.equals("ticks") ? n + 1 : 1 + n % 97));
      plan.put(new ActivityDirectiveId(n + 1), new ActivityDirective(Duration.of(start, Duration.MICROSECONDS), work, arguments, null, true));
    }
    return plan;
  }

  private static String work(SimulationResults results) {
    long count = 0, sum = 0;
    for (final var profile : results.discreteProfiles.values()) {
      long time = 0, before = 0;
      for (final var segment : profile.getRight()) {
        final long value = segment.dynamics().asInt().orElseThrow();
        count += Math.abs(value - before);
        sum += Math.abs(value - before) * time;
        before = value;
        time += segment.extent().in(Duration.MICROSECONDS);
      }
    }
    return count + " " + Long.toUnsignedString(sum);
  }

  public static void main(String[] arguments) {
    final int scale = Integer.parseInt(arguments[1]);
    final var plan = plan(arguments[0], scale);
    long best = Long.MAX_VALUE;
    String work = "";
    for (int round = 0; round < 3; round++) {
      System.gc();
      final long start = System.nanoTime();
      final var driver = new Driver(scale);
      final var model = driver.builder.build(driver, new DirectiveTypeRegistry<>(driver.types));
      final var results = SimulationDriver.simulate(model, plan, Instant.EPOCH, HORIZON, Instant.EPOCH, HORIZON, () -> false);
      best = Math.min(best, System.nanoTime() - start);
      work = work(results);
    }
    System.out.println(best / 1e9 + " " + work);
  }
}
