#version 450
layout(location = 0) in vec2 position;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 shade;

void main() {
    gl_Position = vec4(position, 0, 1);
    shade = colour;
}
