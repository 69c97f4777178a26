import { pageData } from "../../web/dom.js";
import { ReportPage } from "./report.js";

new ReportPage().show(/** @type {import("./types").Report} */ (pageData()));
