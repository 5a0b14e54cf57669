<!-- A mechanism with what Gymnasium's models leave out: classes, frames, meshes, references and servos. -->
<mujoco model="features">
  <compiler eulerseq="zYx"/>
  <option gravity="0.5 -1 -9"/>
  <default>
    <joint damping="0.05" armature="0.01"/>
    <geom size="0.03 0.08 0.05" euler="10 20 30"/>
    <default class="servo">
      <position kp="8" forcerange="-3 3"/>
      <default class="light">
        <geom type="box" size="0.04" density="400"/>
      </default>
    </default>
  </default>
  <asset>
    <mesh name="wedge" scale="0.1 -0.2 0.1" refpos="0.2 0 0.1" refquat="2 1 0 1"
          vertex="0 0 0  1 0 0  0 1 0  0 0 1  1 0 1  0 1 1"/>
    <mesh name="legacy" scale="0.1 0.1 0.1" vertex="0 0 0  2 0 0  0.4 0.4 0  0 2 0  0 0 1"
          face="0 2 1  0 3 2  0 1 4  1 2 4  2 3 4  3 0 4"/>
    <mesh name="exact" inertia="exact" scale="0.1 0.1 0.1" vertex="0 0 0  2 0 0  0.4 0.4 0  0 2 0  0 0 1"
          face="0 2 1  0 3 2  0 1 4  1 2 4  2 3 4  3 0 4"/>
    <mesh name="shell" inertia="shell" scale="0.1 0.1 0.1" vertex="0 0 0  2 0 0  0 2 0  0 0 1"
          face="0 2 1  0 1 3  1 2 3  2 0 3"/>
  </asset>
  <worldbody>
    <geom type="plane" size="2 2 0.1" euler="0 0 0"/>
    <frame pos="0.1 0 1.5" axisangle="1 1 0 20">
      <body name="carriage" xyaxes="1 0.2 0 0 1 0.3" gravcomp="0.7">
        <joint name="rail" type="slide" axis="1 0 0.2" ref="0.2" springref="0.25" stiffness="60"/>
        <joint name="yaw" pos="0.02 0.03 0" ref="25" springref="10" stiffness="0.5"/>
        <geom type="ellipsoid"/>
        <geom type="mesh" mesh="wedge" pos="0.05 0 0"/>
        <body name="upper" pos="0 0 -0.1" zaxis="0.2 0.1 1" childclass="light">
          <joint name="shoulder" axis="0 1 0" range="-60 80"/>
          <geom fromto="0 0 0 0.05 0.02 -0.2"/>
          <body name="bracket" pos="0 0 -0.2" euler="30 40 50" gravcomp="0">
            <geom type="mesh" mesh="legacy"/>
            <body name="lower" quat="3 0 1 0">
              <joint name="elbow" axis="1 0 0"/>
              <inertial pos="0 0.02 -0.1" mass="0.5" fullinertia="0.004 0.005 0.003 0.0005 -0.0004 0.0003"/>
              <frame euler="0 30 0" pos="0 0 -0.2">
                <body name="hand">
                  <joint name="wrist" axis="0 1 1"/>
                  <geom type="mesh" mesh="exact" mass="0.2"/>
                  <geom type="mesh" mesh="shell" density="2"/>
                  <geom type="cylinder" quat="1 1 0 0"/>
                </body>
              </frame>
            </body>
          </body>
        </body>
      </body>
    </frame>
  </worldbody>
  <actuator>
    <general joint="rail" gear="-2" gainprm="20" biastype="affine" biasprm="-3 -5 -1" ctrlrange="-1 1"/>
    <velocity joint="yaw" kv="0.2" gear="2" ctrlrange="-10 10"/>
    <position class="servo" joint="shoulder" dampratio="0.6" inheritrange="1"/>
    <position joint="elbow" kp="3" ctrlrange="-4 4"/>
    <motor joint="elbow" gear="0.5" ctrlrange="-4 4"/>
    <general class="servo" joint="wrist" gear="0.5" ctrlrange="-5 5"/>
  </actuator>
</mujoco>
