package javax.annotation;

/** The one thing that the generated client imports and the generator's own jar lacks. */
public @interface Generated {
  String[] value();

  String date() default "";

  String comments() default "";
}
