"""Finds the Java library, and turns its exceptions into ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from py4j.java_gateway import JavaClass
from py4j.protocol import Py4JJavaError
from pyflink.datastream import DataStream
from pyflink.java_gateway import get_gateway

from .. import ScenarioError

JAR = Path(__file__).with_name("polc.jar")
"""The package has it if Maven had built it before pip ran."""

MISSING = """polc.flink needs polc.jar, and this package was built without it
 help: in the source of pol, run `mvn -f java package -DskipTests` and then `pip install .` again;
       or give Flink java/target/polc.jar, in its folder `lib` or with `env.add_jars`"""


def library(stream: DataStream) -> Any:
    """The class that `pollute` calls. Unless Flink has a jar with it already, the job gets that of this package."""
    if _source() in (None, JAR.as_uri()) and JAR.exists():
        jars = stream._j_data_stream.getExecutionEnvironment().getConfiguration().toMap().get("pipeline.jars")
        if JAR.as_uri() not in (jars or ""):
            stream.get_execution_environment().add_jars(JAR.as_uri())
    if _source() is None:
        raise RuntimeError(MISSING)
    return get_gateway().jvm.polc.flink.PythonPollution


def _source() -> str | None:
    """The address of the jar from which Flink takes the class."""
    jvm = get_gateway().jvm
    if not isinstance(jvm.polc.flink.PythonPollution, JavaClass):
        return None
    location = jvm.polc.flink.PythonPollution._java_lang_class.getProtectionDomain().getCodeSource().getLocation()
    # Java writes one slash where Python writes three.
    return "file://" + str(location.getPath())


@contextmanager
def python_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception
        if cause.getClass().getName() != "polc.ScenarioException":
            raise
        found = cause.diagnostics().toArray()
        diagnostics = [(at.code(), at.file(), at.line(), at.column(), at.message(), at.help()) for at in found]
        raise ScenarioError(cause.getMessage(), diagnostics) from None
