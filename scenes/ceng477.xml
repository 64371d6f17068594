<!-- CENG477's older spelling: no material has a type, so MirrorReflectance alone makes a mirror. The image is a PPM. -->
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
      <ImageName>ceng477.ppm</ImageName>
    </Camera>
  </Cameras>
  <Lights>
    <AmbientLight>92 100 116</AmbientLight>
    <PointLight id="1"><Position>-6 10 7</Position><Intensity>34000 32000 28000</Intensity></PointLight>
  </Lights>
  <Materials>
    <Material id="1">
      <AmbientReflectance>0.8 0.8 0.8</AmbientReflectance>
      <DiffuseReflectance>0.8 0.8 0.8</DiffuseReflectance>
    </Material>
    <Material id="2">
      <AmbientReflectance>0.2 0.25 0.35</AmbientReflectance>
      <MirrorReflectance>0.7 0.7 0.7</MirrorReflectance>
    </Material>
    <Material id="3">
      <AmbientReflectance>0.85 0.2 0.15</AmbientReflectance>
      <DiffuseReflectance>0.85 0.2 0.15</DiffuseReflectance>
    </Material>
  </Materials>
  <VertexData>0 0 0   -1.1 1 0   1.3 0.7 0.6</VertexData>
  <Objects>
    <Plane id="1"><Material>1</Material><Center>1</Center><Normal>0 1 0</Normal></Plane>
    <Sphere id="1"><Material>2</Material><Center>2</Center><Radius>1</Radius></Sphere>
    <Cylinder id="1">
      <Material>3</Material><Center>3</Center><Axis>0 1 0</Axis><Radius>0.6</Radius><Height>1.4</Height>
    </Cylinder>
  </Objects>
</Scene>
