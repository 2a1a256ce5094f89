"""Draws shots with OpenGL, into an image.

An OpenGL widget would make Qt compose the whole window with OpenGL, and leave it blank where that fails.
"""

from __future__ import annotations

import re

import numpy as np
from PySide6.QtGui import (
    QImage,
    QMatrix3x3,
    QMatrix4x4,
    QOffscreenSurface,
    QOpenGLContext,
    QSurfaceFormat,
)
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLFramebufferObject,
    QOpenGLFramebufferObjectFormat,
    QOpenGLShader,
    QOpenGLShaderProgram,
    QOpenGLTexture,
    QOpenGLVertexArrayObject,
)

from creaselab.render.corners import CORNER, CornerBuilder, Corners
from creaselab.render.raster import AMBIENT, lamps
from creaselab.render.shot import Look, Shot
from creaselab_gui.fold import shaders
from creaselab_gui.fold.pictures import OpenGlError

VERSION = (3, 3)
SAMPLES = 4
EMULATORS = re.compile("llvmpipe|softpipe|swrast|swiftshader|software|basic render", re.IGNORECASE)
EMULATED_SAMPLED_PIXELS, EMULATED_PIXELS, EMULATED_TRIANGLES = 300_000, 1_000_000, 10_000
"""What OpenGL without a graphics card can draw in about 10 ms: with several samples to a pixel, or at all."""
LAMPS = lamps(draft=True)
UNSHADOWED = 0.93
"""The lamps are dimmed by about what shadows take from a finished picture, which then fades in quietly."""

GL_TRIANGLES, GL_LEQUAL, GL_DEPTH_TEST, GL_FLOAT, GL_RENDERER = 0x4, 0x203, 0xB71, 0x1406, 0x1F01
GL_DEPTH_BUFFER_BIT, GL_COLOR_BUFFER_BIT = 0x100, 0x4000


class OpenGlPainter:
    """Use it on the window's thread."""

    def __init__(self) -> None:
        wanted = QSurfaceFormat()
        wanted.setVersion(*VERSION)
        wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
        self._context, self._surface = QOpenGLContext(), QOffscreenSurface()
        self._context.setFormat(wanted)
        if not self._context.create():
            raise OpenGlError("there is no OpenGL context to be had")
        given = self._context.format()
        if self._context.isOpenGLES() or (given.majorVersion(), given.minorVersion()) < VERSION:
            raise OpenGlError("OpenGL is older than {}.{}".format(*VERSION))
        self._surface.setFormat(given)
        self._surface.create()
        self._make_current()
        self._gl = self._context.functions()
        self.renderer = str(self._gl.glGetString(GL_RENDERER))
        self._is_emulated = bool(EMULATORS.search(self.renderer))
        self._layout, self._buffer = QOpenGLVertexArrayObject(), QOpenGLBuffer()
        if not (self._layout.create() and self._buffer.create()):
            raise OpenGlError("OpenGL made no vertex buffer")
        self._buffer.setUsagePattern(QOpenGLBuffer.UsagePattern.StreamDraw)
        self._programs: dict[bool, QOpenGLShaderProgram] = {}
        self._targets: list[QOpenGLFramebufferObject] = []
        self._textures: list[QOpenGLTexture] = []
        self._textured: Look | None = None
        self._builder: CornerBuilder | None = None

    def is_quick_for(self, shot: Shot) -> bool:
        return not self._is_emulated or len(shot.shape.mesh.triangles) <= EMULATED_TRIANGLES

    def paint(self, shot: Shot) -> QImage:
        """It may have fewer pixels than the shot asks for."""
        shot = shot.within(EMULATED_PIXELS) if self._is_emulated else shot
        self._make_current()
        if not self._builder or self._builder.mesh is not shot.shape.mesh:
            self._builder = CornerBuilder(shot.shape.mesh)
        corners, gl = self._builder.corners(shot), self._gl
        sampled, resolved = self._targets_for(*shot.size)
        sampled.bind()
        gl.glViewport(0, 0, *shot.size)
        red, green, blue = (part / 255 for part in shot.background)
        gl.glClearColor(red, green, blue, 1)
        gl.glDepthMask(True)
        gl.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)
        self._draw(self._prepare(shot, corners), corners)
        QOpenGLFramebufferObject.blitFramebuffer(resolved, sampled)
        image = resolved.toImage(False)
        if error := gl.glGetError():
            raise OpenGlError(f"OpenGL reported error {error:#x}")
        return image

    def close(self) -> None:
        if self._context.makeCurrent(self._surface):
            self._drop_textures()
            self._targets.clear()
            self._programs.clear()
            self._buffer.destroy()
            self._layout.destroy()
            self._context.doneCurrent()

    def _make_current(self) -> None:
        if not self._context.makeCurrent(self._surface):
            raise OpenGlError("the OpenGL context was lost")

    def _draw(self, program: QOpenGLShaderProgram, corners: Corners) -> None:
        gl, yielding = self._gl, program.uniformLocation("yielding")
        gl.glEnable(GL_DEPTH_TEST)
        gl.glDepthFunc(GL_LEQUAL)
        if corners.stacked:  # Depth alone, pushed back by the slack; then all within it draw in their order.
            gl.glUniform1f(yielding, 1)
            gl.glColorMask(False, False, False, False)
            gl.glDrawArrays(GL_TRIANGLES, 0, corners.rows.size)
            gl.glColorMask(True, True, True, True)
            gl.glDepthMask(False)
        gl.glUniform1f(yielding, 0)
        gl.glDrawArrays(GL_TRIANGLES, 0, corners.rows.size)

    def _prepare(self, shot: Shot, corners: Corners) -> QOpenGLShaderProgram:
        textured = shot.look.textured
        self._layout.bind()
        self._buffer.bind()
        self._buffer.allocate(corners.rows.tobytes(), corners.rows.nbytes)
        if textured not in self._programs:
            self._programs[textured] = self._compile(textured)
        program = self._programs[textured]
        program.bind()
        where = program.uniformLocation
        program.setUniformValue(where("projection"), QMatrix4x4(*corners.projection.ravel().tolist()))
        program.setUniformValue(where("axes"), QMatrix3x3(shot.camera.axes.ravel().tolist()))
        self._gl.glUniform3f(where("ink"), *(part / 255 for part in shot.look.ink))
        if textured:
            self._bind_textures(shot.look)
        return program

    def _compile(self, textured: bool) -> QOpenGLShaderProgram:
        program, gl, kinds = QOpenGLShaderProgram(), self._gl, QOpenGLShader.ShaderTypeBit
        heading = f"#version 330 core\n#define LAMPS {len(LAMPS)}\n#define TEXTURED {textured:d}\n"
        compiled = program.addShaderFromSourceCode(kinds.Vertex, heading + shaders.VERTEX)
        compiled &= program.addShaderFromSourceCode(kinds.Fragment, heading + shaders.FRAGMENT)
        if not (compiled and program.link() and program.bind()):
            raise OpenGlError(f"OpenGL did not compile the shaders: {program.log().strip()}")
        for location, (kind, offset, *_) in enumerate((CORNER.fields or {}).values()):
            program.enableAttributeArray(location)
            program.setAttributeBuffer(location, GL_FLOAT, offset, kind.shape[0], CORNER.itemsize)
        for number, lamp in enumerate(LAMPS * (1, 1, 1, UNSHADOWED)):
            gl.glUniform4f(program.uniformLocation(f"lamps[{number}]"), *lamp.tolist())
        gl.glUniform1f(program.uniformLocation("ambient"), AMBIENT)
        for unit, side in enumerate(("front", "back")):
            gl.glUniform1i(program.uniformLocation(side), unit)
        return program

    def _targets_for(self, width: int, height: int) -> list[QOpenGLFramebufferObject]:
        if not self._targets or (self._targets[0].width(), self._targets[0].height()) != (width, height):
            form = QOpenGLFramebufferObjectFormat()
            form.setAttachment(QOpenGLFramebufferObject.Attachment.Depth)
            form.setSamples(0 if self._is_emulated and width * height > EMULATED_SAMPLED_PIXELS else SAMPLES)
            self._targets = [
                QOpenGLFramebufferObject(width, height, form),
                QOpenGLFramebufferObject(width, height),
            ]
            if not all(target.isValid() for target in self._targets):
                raise OpenGlError(f"OpenGL made no frame buffer of {width} by {height} pixels")
        return self._targets

    def _bind_textures(self, look: Look) -> None:
        if look is not self._textured:
            self._drop_textures()
            for image, colour in zip(look.images, look.colours, strict=True):
                pixels = np.array([[colour]] if image is None else image, np.uint8)
                height, width, _ = pixels.shape
                texture = QOpenGLTexture(
                    QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
                )
                texture.setMinMagFilters(
                    QOpenGLTexture.Filter.LinearMipMapLinear, QOpenGLTexture.Filter.Linear
                )
                texture.setWrapMode(QOpenGLTexture.WrapMode.ClampToEdge)
                self._textures.append(texture)
            self._textured = look
        for unit, texture in enumerate(self._textures):
            texture.bind(unit)

    def _drop_textures(self) -> None:
        while self._textures:
            self._textures.pop().destroy()
        self._textured = None
