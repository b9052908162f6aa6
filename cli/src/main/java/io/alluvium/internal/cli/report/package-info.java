/** The operator's page, as a file and live. Its HTML, CSS and JavaScript are resources of this package. */
@NullMarked
package io.alluvium.internal.cli.report;

import org.jspecify.annotations.NullMarked;
