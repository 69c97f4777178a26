package polc.internal;

import java.io.Serializable;
import java.util.Map;
import polc.OnBadRow;

/** A scenario as the native library bundles it with its imports, and how it is to run. The seed may be null. */
public record Settings(byte[] bundle, Long seed, Map<String, String> params, OnBadRow onBadRow)
        implements Serializable {}
