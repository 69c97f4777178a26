/** The border with the native library. Nothing in this package is promised. */
package polc.internal;
