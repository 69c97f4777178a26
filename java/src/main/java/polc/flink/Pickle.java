package polc.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Reads a Python pickle of protocol 4 into a tree, and runs nothing. The library that PyFlink has for this drops
 * microseconds, and fails on classes that it does not know.
 *
 * <p>A node is null, a {@code Boolean}, {@code BigInteger}, {@code Double}, {@code String}, {@code byte[]} or a
 * {@link Node}.
 */
final class Pickle {
    /** A container, or an object of any class. */
    static final class Node {
        /** Those of a list, tuple or set; a dict's keys and values in turn; or the arguments that made an object. */
        final List<Object> items;
        /** An object's attributes. */
        Object state;

        Node(List<Object> items) {
            this.items = items;
        }
    }

    private final ByteBuffer bytes;
    private final List<Object> stack = new ArrayList<>();
    private final List<Object> memo = new ArrayList<>();
    private final Deque<Integer> marks = new ArrayDeque<>();

    private Pickle(byte[] pickle) {
        bytes = ByteBuffer.wrap(pickle).order(ByteOrder.LITTLE_ENDIAN);
    }

    static Object read(byte[] pickle) {
        var reader = new Pickle(pickle);
        for (int opcode = reader.unsignedByte(); opcode != '.'; opcode = reader.unsignedByte()) {
            reader.run(opcode);
        }
        return reader.top();
    }

    /** The comments have the names in Python's {@code pickletools}. */
    private void run(int opcode) {
        switch (opcode) {
            case 0x80 -> bytes.get(); // PROTO
            case 0x95 -> bytes.getLong(); // FRAME
            case 0x94 -> memo.add(top()); // MEMOIZE
            case 'h' -> stack.add(memo.get(unsignedByte())); // BINGET
            case 'j' -> stack.add(memo.get(bytes.getInt())); // LONG_BINGET
            case '(' -> marks.push(stack.size()); // MARK
            case '0' -> pop(1); // POP
            case '1' -> popToMark(); // POP_MARK
            case 'N' -> stack.add(null); // NONE
            case 0x88, 0x89 -> stack.add(opcode == 0x88); // NEWTRUE, NEWFALSE
            case 'K' -> stack.add(BigInteger.valueOf(unsignedByte())); // BININT1
            case 'M' -> stack.add(BigInteger.valueOf(Short.toUnsignedInt(bytes.getShort()))); // BININT2
            case 'J' -> stack.add(BigInteger.valueOf(bytes.getInt())); // BININT
            case 0x8a -> stack.add(integer(take(unsignedByte()))); // LONG1
            case 0x8b -> stack.add(integer(take(bytes.getInt()))); // LONG4
            case 'G' -> stack.add(Double.longBitsToDouble(Long.reverseBytes(bytes.getLong()))); // BINFLOAT
            case 0x8c -> stack.add(new String(take(unsignedByte()), UTF_8)); // SHORT_BINUNICODE
            case 'X' -> stack.add(new String(take(bytes.getInt()), UTF_8)); // BINUNICODE
            case 'C' -> stack.add(take(unsignedByte())); // SHORT_BINBYTES
            case 'B' -> stack.add(take(bytes.getInt())); // BINBYTES
            case ']', '}', ')', 0x8f -> stack.add(new Node(pop(0))); // EMPTY_LIST, _DICT, _TUPLE and _SET
            case 0x85, 0x86, 0x87 -> stack.add(new Node(pop(opcode - 0x84))); // TUPLE1 to TUPLE3
            case 't', 0x91 -> stack.add(new Node(popToMark())); // TUPLE, FROZENSET
            case 'a' -> extend(pop(1)); // APPEND
            case 's' -> extend(pop(2)); // SETITEM
            case 'e', 'u', 0x90 -> extend(popToMark()); // APPENDS, SETITEMS, ADDITEMS
            case 0x93 -> stack.add(new Node(pop(2))); // STACK_GLOBAL
            case 'R', 0x81 -> construct(pop(2)); // REDUCE, NEWOBJ
            case 0x92 -> construct(pop(3)); // NEWOBJ_EX
            case 'b' -> { // BUILD
                Object state = pop(1).get(0);
                ((Node) top()).state = state;
            }
            default -> throw ReleasedState.unusable("a waiting row has the unknown pickle opcode " + opcode);
        }
    }

    /** The field's type tells what the object is, so its class is of no use. */
    private void construct(List<Object> call) {
        stack.add(new Node(new ArrayList<>(((Node) call.get(1)).items)));
    }

    private void extend(List<Object> items) {
        ((Node) top()).items.addAll(items);
    }

    private static BigInteger integer(byte[] littleEndian) {
        ArrayUtils.reverse(littleEndian);
        return littleEndian.length == 0 ? BigInteger.ZERO : new BigInteger(littleEndian);
    }

    private int unsignedByte() {
        return Byte.toUnsignedInt(bytes.get());
    }

    private byte[] take(int count) {
        byte[] taken = new byte[count];
        bytes.get(taken);
        return taken;
    }

    private Object top() {
        return stack.get(stack.size() - 1);
    }

    private List<Object> popToMark() {
        return pop(stack.size() - marks.pop());
    }

    private List<Object> pop(int count) {
        List<Object> last = stack.subList(stack.size() - count, stack.size());
        List<Object> popped = new ArrayList<>(last);
        last.clear();
        return popped;
    }
}
