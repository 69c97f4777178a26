package polc.flink;

import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.types.Row;

/**
 * The outputs of a {@link Pollution}.
 *
 * @param data the operator's own stream, so its uid, name and parallelism are set there
 * @param log a side output with a record of each change. It costs nothing unless it is read.
 * @param warnings what the compiler found doubtful
 */
public record Polluted(SingleOutputStreamOperator<Row> data, DataStream<Row> log, List<String> warnings) {}
