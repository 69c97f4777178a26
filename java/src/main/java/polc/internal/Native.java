package polc.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The native library, which the jar carries. */
final class Native {
    private static boolean isLoaded;

    private Native() {}

    /** Not in a static initialiser, whose failure would give its reason only once. */
    static synchronized void load() {
        if (isLoaded) {
            return;
        }
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        String name = System.mapLibraryName("polc_java");
        try (InputStream library = Native.class.getResourceAsStream("/polc/native/" + platform + "/" + name)) {
            if (library == null) {
                throw new UnsatisfiedLinkError(
                        "this polc.jar has no native library for " + platform + "; build it on such a machine");
            }
            // Flink has a class loader for each job, and no two may load the same file.
            Path folder = Files.createTempDirectory("polc");
            Path file = folder.resolve(name);
            try {
                Files.copy(library, file);
                System.load(file.toAbsolutePath().toString());
            } finally {
                remove(file);
                remove(folder);
            }
        } catch (IOException cause) {
            throw new UncheckedIOException("cannot unpack the native library of polc into java.io.tmpdir", cause);
        }
        isLoaded = true;
    }

    /** Windows keeps a library for as long as it is loaded. */
    private static void remove(Path path) {
        if (!path.toFile().delete()) {
            path.toFile().deleteOnExit();
        }
    }

    static native long create();

    static native void destroy(long session);

    static native byte[] call(long session, byte[] request, int length);
}
