"""GLSL for the paper. Each triangle inks its own half of the lines along its sides, so that a line shows
exactly where its paper does, however many layers coincide."""

VERTEX = """
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 normal;     // Towards the viewer's side; w is how far a layer may lie behind.
layout(location = 2) in vec4 colour;     // w is 1 on the front.
layout(location = 3) in vec3 clearance;  // Pixels from each side's line.
layout(location = 4) in vec3 opacity;
layout(location = 5) in vec2 place;      // On the sheet, from 0 to 1.
uniform mat4 projection;
uniform mat3 axes;
uniform vec4 lamps[LAMPS];
uniform float ambient, yielding;
out vec3 clearances;
out float brightness;
out vec2 texel;
flat out vec4 paper;
flat out vec3 opacities;

void main() {
  gl_Position = projection * position;
  gl_Position.z += yielding * normal.w;
  vec3 facing = axes * normal.xyz;
  float light = ambient;
  for (int i = 0; i < LAMPS; ++i) light += lamps[i].w * max(dot(facing, lamps[i].xyz), 0.0);
  brightness = sqrt(light);
  clearances = clearance;
  opacities = opacity;
  paper = colour;
  texel = vec2(colour.w > 0.5 ? place.x : 1.0 - place.x, place.y);
}
"""

FRAGMENT = """
uniform vec3 ink;
uniform sampler2D front, back;
in vec3 clearances;
in float brightness;
in vec2 texel;
flat in vec4 paper;
flat in vec3 opacities;
out vec4 pixel;

void main() {
#if TEXTURED
  vec3 colour = mix(texture(back, texel).rgb, texture(front, texel).rgb, paper.w);
#else
  vec3 colour = paper.rgb;
#endif
  vec3 inked = opacities * clamp(0.5 - clearances, 0.0, 1.0);
  pixel = vec4(mix(min(colour * brightness, 1.0), ink, max(inked.x, max(inked.y, inked.z))), 1.0);
}
"""
