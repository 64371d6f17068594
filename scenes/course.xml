<!-- The same elements as in JSON, spelt as XML. Points here are numbers of vertices, as in course files. -->
<Scene>
  <BackgroundColor>196 212 235</BackgroundColor>
  <MaxRecursionDepth>4</MaxRecursionDepth>
  <Cameras>
    <Camera id="1">
      <Position>0 3.6 9</Position>
      <Gaze>0 -2.9 -9</Gaze>
      <Up>0 1 0</Up>
      <NearPlane>-0.32 0.32 -0.2 0.2</NearPlane>
      <NearDistance>1</NearDistance>
      <ImageResolution>640 400</ImageResolution>
      <NumSamples>4</NumSamples>
      <ImageName>course.png</ImageName>
    </Camera>
  </Cameras>
  <Lights>
    <AmbientLight>92 100 116</AmbientLight>
    <PointLight id="1">
      <Position>-6 10 7</Position>
      <Intensity>34000 32000 28000</Intensity>
    </PointLight>
  </Lights>
  <Materials>
    <Material id="1" type="mirror">
      <AmbientReflectance>0.75 0.75 0.75</AmbientReflectance>
      <DiffuseReflectance>0.75 0.75 0.75</DiffuseReflectance>
      <MirrorReflectance>0.3 0.3 0.3</MirrorReflectance>
    </Material>
    <Material id="2">
      <AmbientReflectance>0.2 0.36 0.7</AmbientReflectance>
      <DiffuseReflectance>0.2 0.36 0.7</DiffuseReflectance>
      <SpecularReflectance>0.5 0.5 0.5</SpecularReflectance>
      <PhongExponent>80</PhongExponent>
    </Material>
    <Material id="3">
      <AmbientReflectance>0.97 0.68 0.2</AmbientReflectance>
      <DiffuseReflectance>0.97 0.68 0.2</DiffuseReflectance>
    </Material>
  </Materials>
  <VertexData>
    0 0 0     -1.2 0.9 0
    0 0 0.2   1.4 0 1.2   2.4 0 -0.2   1 0 -1.2   1.2 1.8 0
  </VertexData>
  <Objects>
    <Plane id="1"><Material>1</Material><Point>1</Point><Normal>0 1 0</Normal></Plane>
    <Sphere id="1"><Material>2</Material><Center>2</Center><Radius>0.9</Radius></Sphere>
    <Mesh id="1"><Material>3</Material><Faces>3 4 7  4 5 7  5 6 7  6 3 7</Faces></Mesh>
  </Objects>
</Scene>
